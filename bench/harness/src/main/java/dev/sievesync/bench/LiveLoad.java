package dev.sievesync.bench;

import dev.sievesync.job.engine.jdbc.Sql;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.NavigableMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/** Measures a job that is following the log: under a steady load, and under none. */
final class LiveLoad {
  private static final int CHANGES_PER_SECOND = 5_000;
  private static final int TRANSACTIONS_PER_SECOND = CHANGES_PER_SECOND / Workload.TRANSACTION_SIZE;
  private static final int WARM_UP_SECONDS = 3;
  private static final int LOAD_SECONDS = 12;
  private static final int IDLE_SECONDS = 10;

  private final Lane lane;

  /** When each transaction committed, by its marker row, until that row is seen. */
  private final NavigableMap<Integer, Long> pending = new ConcurrentSkipListMap<>();

  LiveLoad(Lane lane) {
    this.lane = lane;
  }

  Result latency(Workload workload) throws Exception {
    Usage before = lane.run().usage();
    FutureTask<Double> writer = new FutureTask<>(() -> write(workload));
    new Thread(writer).start();
    List<Double> delays = new ArrayList<>();
    String newRows = "SELECT id FROM " + Orders.TABLE + " WHERE id >= ?";
    try (Connection destination = lane.job.connect()) {
      Await.until(
          lane.job.name() + " has shown every transaction",
          () -> {
            lane.run().watch();
            if (!pending.isEmpty()) {
              List<Integer> ids =
                  Sql.list(destination, newRows, row -> row.getInt(1), pending.firstKey());
              long now = System.nanoTime();
              for (Integer id : ids) {
                Long committed = pending.remove(id);
                if (committed != null) {
                  delays.add((now - committed) / 1e9);
                }
              }
            }
            return writer.isDone() && pending.isEmpty();
          });
    }
    double rate = writer.get();
    Usage usage = lane.run().usage().since(before);
    lane.check(Goal.ofLog(lane.job.slice()));
    Collections.sort(delays);
    double p99 = delays.get((int) Math.ceil(delays.size() * 0.99) - 1);
    String note =
        rate < 0.98 * CHANGES_PER_SECOND
            ? "the source took only " + Math.round(rate) + " changes a second"
            : "";
    return Result.of(lane.job, Scenario.LATENCY, p99, usage, note);
  }

  /** Returns the changes a second that it reached. */
  private double write(Workload workload) throws SQLException {
    int transactions = (WARM_UP_SECONDS + LOAD_SECONDS) * TRANSACTIONS_PER_SECOND;
    try (Connection source = workload.connect()) {
      long start = System.nanoTime();
      for (int i = 0; i < transactions; i++) {
        LockSupport.parkNanos(
            start + i * 1_000_000_000L / TRANSACTIONS_PER_SECOND - System.nanoTime());
        int marker = workload.commitOne(source, Workload.Keys.UNIFORM);
        if (i >= WARM_UP_SECONDS * TRANSACTIONS_PER_SECOND) {
          pending.put(marker, System.nanoTime());
        }
      }
      return transactions * Workload.TRANSACTION_SIZE * 1e9 / (System.nanoTime() - start);
    }
  }

  Result idle() throws InterruptedException {
    TimeUnit.SECONDS.sleep(WARM_UP_SECONDS);
    Usage before = lane.run().usage();
    TimeUnit.SECONDS.sleep(IDLE_SECONDS);
    Usage usage = lane.run().usage().since(before);
    return Result.of(
        lane.job, Scenario.IDLE, 100 * usage.cpuSeconds() / usage.seconds(), usage, "");
  }
}
