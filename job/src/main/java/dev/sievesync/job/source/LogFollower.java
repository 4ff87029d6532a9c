package dev.sievesync.job.source;

import dev.sievesync.job.engine.ChangeLog;
import dev.sievesync.job.engine.LogEvent;
import dev.sievesync.job.engine.LogPosition;
import dev.sievesync.job.engine.LogReader;
import dev.sievesync.job.plan.Flow;
import dev.sievesync.job.run.MetricNames;
import dev.sievesync.udf.change.ChangeBatch;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.apache.flink.metrics.Counter;
import org.apache.flink.metrics.MetricGroup;
import org.jspecify.annotations.Nullable;

/** Numbers the log's changes, and keeps what a checkpoint needs to resume them exactly. */
final class LogFollower {

  private static final long HANDOFF_BYTES = 4 << 20;
  private static final long LINGER_MILLIS = 50;
  private static final long IDLE_MILLIS = 2_000;
  private static final Duration VERIFY_INTERVAL = Duration.ofSeconds(30);

  /** The sink holds changes until their checkpoint completes, so this bounds its memory. */
  private static final long MOST_UNCHECKPOINTED_BYTES =
      Math.min(Runtime.getRuntime().maxMemory() / 10, 128 << 20);

  private record Mark(LogPosition position, long emittedBytes) {}

  private final Handoff<LogEvent> handoff = new Handoff<>(HANDOFF_BYTES, LINGER_MILLIS);
  private final NavigableMap<Long, Mark> checkpoints = new TreeMap<>();
  private final ChangeRouter router;
  private final LogReader reader;
  private final List<Thread> threads;
  private final long changesRestored;
  private final Counter changesRead;
  private volatile LogPosition position;
  private volatile @Nullable LogPosition goal;
  private volatile boolean hasRead;
  private volatile long lagMillis;
  private volatile long lastReadMillis;
  private long changesBefore;
  private long sequence;
  private long emittedBytes;
  private long checkpointedBytes;
  private CompletableFuture<Void> room = new CompletableFuture<>();

  LogFollower(Flow flow, SyncSplit.Log split, MetricGroup metrics) {
    position = split.position();
    changesBefore = split.changesBefore();
    sequence = split.changesBefore();
    changesRestored = split.changesEmitted();
    router = new ChangeRouter(flow);
    ChangeLog log = flow.log();
    reader = log.reader(position);
    changesRead = metrics.counter(MetricNames.CHANGES);
    metrics.gauge(MetricNames.CAUGHT_UP, () -> isCaughtUp() ? 1 : 0);
    metrics.gauge(
        MetricNames.LAG_MILLIS,
        () ->
            handoff.isEmpty() && System.currentTimeMillis() - lastReadMillis > IDLE_MILLIS
                ? 0
                : lagMillis);
    threads =
        List.of(
            handoff.produce(
                "sievesync-log", () -> reader.run(event -> handoff.add(event, event.heapBytes()))),
            handoff.produce("sievesync-catalog", () -> watch(log)));
  }

  private void watch(ChangeLog log) throws SQLException, InterruptedException {
    LogPosition end = log.end();
    while (true) {
      log.verifyTables();
      goal = end;
      Thread.sleep(VERIFY_INTERVAL.toMillis());
    }
  }

  private boolean isCaughtUp() {
    LogPosition end = goal;
    return hasRead && end != null && position.compareTo(end) >= 0;
  }

  /** Emitting nothing lets barriers pass, so the checkpoint that makes room is never held up. */
  void emit(Consumer<ChangeBatch> output) {
    if (isFull()) {
      return;
    }
    LogPosition reached = position;
    for (LogEvent event : handoff.drain()) {
      if (event instanceof LogEvent.Boundary boundary) {
        hasRead = true;
        reached = boundary.position();
        changesBefore = sequence;
        if (boundary.commitMillis() > 0) {
          lastReadMillis = System.currentTimeMillis();
          lagMillis = Math.max(0, lastReadMillis - boundary.commitMillis());
        }
      } else if (++sequence > changesRestored) {
        emittedBytes += router.add(sequence, (LogEvent.RowChange) event);
        changesRead.inc();
      }
    }
    router.flush(output);
    position = reached;
  }

  private boolean isFull() {
    return emittedBytes - checkpointedBytes > MOST_UNCHECKPOINTED_BYTES;
  }

  CompletableFuture<Void> available() {
    return isFull() ? room : handoff.available();
  }

  SyncSplit.Log snapshot(long checkpoint) {
    checkpoints.put(checkpoint, new Mark(position, emittedBytes));
    return new SyncSplit.Log(position, changesBefore, Math.max(sequence, changesRestored));
  }

  /** The checkpoint holds the changes that are not yet committed, so the source may let them go. */
  void checkpointCompleted(long checkpoint) {
    Map.Entry<Long, Mark> mark = checkpoints.floorEntry(checkpoint);
    if (mark != null) {
      reader.acknowledge(mark.getValue().position());
      checkpointedBytes = mark.getValue().emittedBytes();
      checkpoints.headMap(checkpoint, true).clear();
      room.complete(null);
      room = new CompletableFuture<>();
    }
  }

  void close() throws InterruptedException {
    reader.stop();
    handoff.close();
    threads.forEach(Thread::interrupt);
    threads.get(0).join(Duration.ofSeconds(10).toMillis());
  }
}
