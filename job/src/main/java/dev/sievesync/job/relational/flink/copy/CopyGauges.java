package dev.sievesync.job.relational.flink.copy;

import dev.sievesync.job.relational.flink.log.SyncSplit;
import dev.sievesync.job.relational.ledger.Reports;
import dev.sievesync.udf.function.MetricNames;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.apache.flink.metrics.MetricGroup;

/** Publishes how far each table's copy has come, in ranges, from when its first is handed out. */
public final class CopyGauges {
  private final MetricGroup metrics;
  private final Map<Integer, SyncSplit.Range> running = new HashMap<>();
  private final Map<String, Integer> handedOut = new HashMap<>();
  private long firstStartNanos;
  private int finished;
  private int waiting;

  public CopyGauges(MetricGroup metrics) {
    this.metrics = metrics;
  }

  /**
   * {@code left} says how many ranges no reader has yet, with one for each table that is not yet
   * cut up.
   */
  public synchronized void started(int reader, SyncSplit.Range range, int left) {
    firstStartNanos = handedOut.isEmpty() ? System.nanoTime() : firstStartNanos;
    waiting = left;
    running.put(reader, range);
    if (handedOut.put(range.route(), range.index() + 1) == null) {
      MetricGroup table = metrics.addGroup(MetricNames.TABLE, range.route());
      table.gauge(MetricNames.RANGES, range::count);
      table.gauge(MetricNames.RANGES_DONE, () -> done(range.route()));
    }
  }

  public synchronized void finished(int reader) {
    finished += running.remove(reader) == null ? 0 : 1;
  }

  public synchronized void abandoned(int reader) {
    running.remove(reader);
  }

  private synchronized long done(String route) {
    return handedOut.getOrDefault(route, 0)
        - running.values().stream().filter(range -> range.route().equals(route)).count();
  }

  /** The time left goes by the pace of the ranges so far, so it is unknown until one is done. */
  public synchronized Map<String, Map<String, Long>> figures() {
    long left = (long) waiting + running.size();
    return finished == 0
        ? Map.of()
        : Map.of(
            Reports.WHOLE_FLOW,
            Map.of(
                MetricNames.COPY_SECONDS_LEFT,
                TimeUnit.NANOSECONDS.toSeconds(
                    (System.nanoTime() - firstStartNanos) / finished * left)));
  }
}
