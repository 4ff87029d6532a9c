package dev.sievesync.job.source;

import static java.util.Objects.requireNonNull;

import dev.sievesync.job.engine.ChangeLog;
import dev.sievesync.job.engine.Failures;
import dev.sievesync.job.engine.LogEvent;
import dev.sievesync.job.engine.LogPosition;
import dev.sievesync.job.engine.LogReader;
import dev.sievesync.job.engine.LoggedTable;
import dev.sievesync.job.ledger.LedgerEntry;
import dev.sievesync.job.plan.Flow;
import dev.sievesync.job.run.MetricNames;
import dev.sievesync.job.run.PlanOutdatedException;
import dev.sievesync.udf.change.ChangeBatch;
import dev.sievesync.udf.row.TableName;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.apache.flink.metrics.Counter;
import org.apache.flink.metrics.MetricGroup;
import org.jspecify.annotations.Nullable;

/** Runs a flow's log reader, and emits its changes no faster than checkpoints take them. */
final class LogFollower implements LogReader.Listener {
  private static final long HANDOFF_BYTES = 4 << 20;
  private static final long LINGER_MILLIS = 50;
  private static final long IDLE_MILLIS = 2_000;
  private static final Duration VERIFY_INTERVAL = Duration.ofSeconds(30);

  /** The sink holds changes until their checkpoint completes, so this bounds its memory. */
  private static final long MOST_UNCHECKPOINTED_BYTES =
      Math.min(Runtime.getRuntime().maxMemory() / 10, 128 << 20);

  private record Mark(
      LogPosition position, long emittedBytes, Optional<PlanOutdatedException> outdated) {}

  private final Handoff<LogEvent> handoff = new Handoff<>(HANDOFF_BYTES, LINGER_MILLIS);
  private final NavigableMap<Long, Mark> checkpoints = new TreeMap<>();
  private final List<Thread> threads = new ArrayList<>();
  private final ChangeLog log;
  private final LogReader reader;
  private final ChangeCounter counter;
  private final ChangeRouter router;
  private final StaleTables stale;
  private final Counter changesRead;
  private volatile @Nullable LogPosition emittedUpTo;
  private volatile @Nullable LogPosition goal;
  private volatile long lagMillis;
  private volatile long lastReadMillis;
  private volatile long transactionBeganMillis;
  private long emittedBytes;
  private long checkpointedBytes;
  private CompletableFuture<Void> room = new CompletableFuture<>();

  LogFollower(Flow flow, LedgerEntry entry, SyncSplit.Log split, MetricGroup metrics) {
    Map<String, LogPosition> earliest = new HashMap<>();
    entry
        .routes()
        .values()
        .forEach(
            route ->
                earliest.merge(
                    route.outline().source(), route.since(), (a, b) -> a.compareTo(b) < 0 ? a : b));
    List<LoggedTable> tables = flow.loggedTables();
    List<LogPosition> since =
        tables.stream()
            .map(table -> requireNonNull(earliest.get(table.schema().name().id())))
            .toList();
    log = flow.log();
    reader = log.reader(split.position(), since);
    counter = new ChangeCounter(split, tables, since);
    router = new ChangeRouter(flow);
    stale = new StaleTables(flow, entry);
    changesRead = metrics.counter(MetricNames.CHANGES);
    metrics.gauge(MetricNames.CAUGHT_UP, () -> isCaughtUp() ? 1 : 0);
    metrics.gauge(MetricNames.LAG_MILLIS, this::lagMillis);
  }

  void start() {
    threads.add(
        handoff.produce(
            "sievesync-log",
            () -> {
              stale.requireNoneRecorded();
              reader.run(this);
            }));
    threads.add(handoff.produce("sievesync-catalog", this::watch));
  }

  private void watch() throws SQLException, InterruptedException {
    LogPosition end = log.end();
    while (true) {
      for (TableName table : log.silentlyAltered()) {
        stale.record(table, "the table was altered at the source");
      }
      goal = end;
      Thread.sleep(VERIFY_INTERVAL.toMillis());
    }
  }

  @Override
  public void accept(LogEvent event) throws InterruptedException {
    handoff.add(event, event.heapBytes());
  }

  @Override
  public void abandon(TableName table, String cause) throws SQLException {
    stale.record(table, cause);
  }

  /** A commit's time comes at its end, so a long transaction counts from when it was begun on. */
  private long lagMillis() {
    long now = System.currentTimeMillis();
    long began = transactionBeganMillis;
    long lag = handoff.isEmpty() && now - lastReadMillis > IDLE_MILLIS ? 0 : lagMillis;
    return began == 0 ? lag : lag + now - began;
  }

  private boolean isCaughtUp() {
    LogPosition end = goal;
    LogPosition reached = emittedUpTo;
    return end != null && reached != null && reached.compareTo(end) >= 0 && stale.found().isEmpty();
  }

  /** Emitting nothing lets barriers pass, so the checkpoint that makes room is never held up. */
  void emit(Consumer<ChangeBatch> output) {
    List<LogEvent> events = isFull() ? List.of() : handoff.drain();
    for (LogEvent event : events) {
      if (event instanceof LogEvent.RowChange change) {
        long sequence = counter.next(change.table());
        if (sequence > 0) {
          emittedBytes += router.add(sequence, change);
          changesRead.inc();
        }
      } else if (event instanceof LogEvent.Boundary boundary) {
        counter.reach(boundary.position());
        transactionBeganMillis = 0;
        if (boundary.commitMillis() > 0) {
          lastReadMillis = System.currentTimeMillis();
          lagMillis = Math.max(0, lastReadMillis - boundary.commitMillis());
        }
      }
    }
    if (!events.isEmpty()) {
      router.flush(output);
      emittedUpTo = counter.position();
      boolean betweenTransactions = events.get(events.size() - 1) instanceof LogEvent.Boundary;
      if (!betweenTransactions && transactionBeganMillis == 0) {
        transactionBeganMillis = System.currentTimeMillis();
      }
    }
  }

  private boolean isFull() {
    return emittedBytes - checkpointedBytes > MOST_UNCHECKPOINTED_BYTES;
  }

  CompletableFuture<Void> available() {
    return isFull() ? room : handoff.available();
  }

  SyncSplit.Log snapshot(long checkpoint) {
    checkpoints.put(checkpoint, new Mark(counter.position(), emittedBytes, stale.found()));
    return counter.snapshot();
  }

  /** The checkpoint holds the changes that are not yet committed, so the source may let them go. */
  void checkpointCompleted(long checkpoint) {
    Map.Entry<Long, Mark> completed = checkpoints.floorEntry(checkpoint);
    if (completed == null) {
      return;
    }
    Mark mark = completed.getValue();
    // Stopping only now lets the other tables move on, however often one goes stale.
    if (mark.outdated().isPresent()) {
      throw Failures.forFlink(mark.outdated().get());
    }
    reader.acknowledge(mark.position());
    checkpointedBytes = mark.emittedBytes();
    checkpoints.headMap(checkpoint, true).clear();
    room.complete(null);
    room = new CompletableFuture<>();
  }

  void close() throws InterruptedException {
    reader.stop();
    handoff.close();
    threads.forEach(Thread::interrupt);
    threads.get(0).join(Duration.ofSeconds(10).toMillis());
  }
}
