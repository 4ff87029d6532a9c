package dev.sievesync.job.relational.flink.log;

import dev.sievesync.job.engine.jdbc.Failures;
import dev.sievesync.job.engine.source.ChangeLog;
import dev.sievesync.job.engine.source.LogEvent;
import dev.sievesync.job.engine.source.LogPosition;
import dev.sievesync.job.engine.source.LogReader;
import dev.sievesync.job.relational.ledger.LedgerEntry;
import dev.sievesync.job.relational.ledger.Reporter;
import dev.sievesync.job.relational.ledger.Reports;
import dev.sievesync.job.relational.plan.Assignment;
import dev.sievesync.job.relational.plan.Flow;
import dev.sievesync.job.runtime.Handoff;
import dev.sievesync.udf.change.ChangeBatch;
import dev.sievesync.udf.function.MetricNames;
import dev.sievesync.udf.objects.Route;
import dev.sievesync.udf.problem.PlanOutdatedException;
import dev.sievesync.udf.row.TableName;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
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
  /** Enough for the reader to go on while the sink commits. A job's flows divide it. */
  private static final long HANDOFF_BYTES =
      Math.min(Runtime.getRuntime().maxMemory() / 32, 32 << 20);

  private static final long LINGER_MILLIS = 50;

  /**
   * The sink holds changes until their checkpoint completes, so this bounds its memory. A job's
   * flows divide it too.
   */
  private static final long MOST_UNCHECKPOINTED_BYTES =
      Math.min(Runtime.getRuntime().maxMemory() / 16, 128 << 20);

  private static final int QUIET_CHECKPOINTS_UNTIL_IDLE = 4;

  private record Mark(
      LogPosition position, long emittedBytes, Optional<PlanOutdatedException> outdated) {}

  private final Handoff<LogEvent> handoff;
  private final long mostUncheckpointedBytes;
  private final NavigableMap<Long, Mark> checkpoints = new TreeMap<>();
  private final List<Thread> threads = new ArrayList<>();
  private final LagMeter lag = new LagMeter();
  private final AppliedPosition applied = new AppliedPosition();
  private final Resumption resumption;
  private final ChangeLog log;
  private final ChangeCounter counter;
  private final ChangeRouter router;
  private final StaleTables stale;
  private final Counter changesRead;
  private volatile @Nullable LogReader reader;
  private volatile @Nullable LogPosition emittedUpTo;

  private final Consumer<Boolean> idleness;
  private final Reporter reporter;
  private final CatalogWatch watch;
  private int quietCheckpoints;
  private boolean idle;
  private long transaction;
  private long emittedBytes;
  private long checkpointedBytes;
  private CompletableFuture<Void> room = new CompletableFuture<>();

  LogFollower(
      Assignment plan, SyncSplit.Log split, MetricGroup metrics, Consumer<Boolean> idleness) {
    Flow flow = plan.flow();
    LedgerEntry entry = plan.entry();
    handoff = new Handoff<>(HANDOFF_BYTES / plan.flows(), LINGER_MILLIS);
    mostUncheckpointedBytes = MOST_UNCHECKPOINTED_BYTES / plan.flows();
    this.idleness = idleness;
    resumption = new Resumption(flow, entry, split);
    log = flow.log();
    counter = new ChangeCounter(split, flow.loggedTables(), resumption.since());
    stale = new StaleTables(flow, entry);
    watch = new CatalogWatch(flow, log, stale);
    router = new ChangeRouter(flow, this::copyAgain);
    changesRead = metrics.counter(MetricNames.CHANGES);
    metrics.gauge(MetricNames.CAUGHT_UP, () -> isCaughtUp() ? 1 : 0);
    metrics.gauge(MetricNames.LAG_MILLIS, () -> lag.millis(handoff));
    metrics.gauge(MetricNames.RETAINED_LOG_BYTES, watch::retainedBytes);
    reporter =
        flow.reporter(
            Reporter.Kind.LOG,
            "",
            () ->
                Map.of(
                    Reports.WHOLE_FLOW,
                    Map.of(
                        MetricNames.LAG_MILLIS,
                        lag.millis(handoff),
                        MetricNames.RETAINED_LOG_BYTES,
                        watch.retainedBytes(),
                        MetricNames.APPLIED_UP_TO,
                        stale.found().isEmpty() ? applied.place() : 0)));
    metrics.gauge(MetricNames.POSITION, () -> counter.position().place());
    flow.routes()
        .forEach(
            route ->
                metrics
                    .addGroup(MetricNames.TABLE, route.id())
                    .gauge(MetricNames.TABLE_LAG_MILLIS, () -> lag.millis(handoff)));
  }

  void start() {
    threads.add(handoff.produce("sievesync-log", this::read));
    threads.add(handoff.produce("sievesync-catalog", () -> watch.run(() -> emittedUpTo)));
  }

  private void read() throws Exception {
    LogPosition from = log.locate(resumption.split().position());
    try (Connection destination = resumption.flow().destination().connect()) {
      for (TableName table : resumption.unsureAfterFailover(destination, from)) {
        stale.record(table, "the source failed over before the job had caught up with the table");
      }
      stale.requireNoneRecorded(destination);
      router.skip(resumption.snapshots(destination));
    }
    LogReader opened = log.reader(from, resumption.since());
    reader = opened;
    opened.run(this);
  }

  @Override
  public void accept(LogEvent event) throws InterruptedException {
    handoff.add(event, event.heapBytes());
  }

  @Override
  public void abandon(TableName table, String cause) throws SQLException {
    stale.record(table, cause);
  }

  private void copyAgain(Route route) {
    try {
      stale.record(
          route.source().name(), "a change may have cascaded to the table, which has no key");
    } catch (SQLException e) {
      throw Failures.forFlink(e);
    }
  }

  private boolean isCaughtUp() {
    LogPosition end = watch.goal();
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
          emittedBytes += router.add(sequence, change, counter.position(), transaction);
          changesRead.inc();
        }
      } else if (event instanceof LogEvent.Begin begin) {
        transaction = begin.transaction();
      } else if (event instanceof LogEvent.Boundary boundary) {
        counter.reach(boundary.position());
        lag.reached(boundary);
      }
    }
    if (emittedBytes > checkpointedBytes || stale.found().isPresent()) {
      quietCheckpoints = 0;
    }
    // Flink passes this on to every reader, and restarts the job if one has finished. A job that is
    // stopping completes a last checkpoint but polls no more, so it is said here and not there.
    if (idle != (quietCheckpoints >= QUIET_CHECKPOINTS_UNTIL_IDLE)) {
      idle = !idle;
      idleness.accept(idle);
    }
    if (!events.isEmpty()) {
      router.flush(output);
      emittedUpTo = counter.position();
      applied.read(counter.position(), emittedBytes);
      if (!(events.get(events.size() - 1) instanceof LogEvent.Boundary)) {
        lag.pausedInTransaction();
      }
    }
  }

  private boolean isFull() {
    return emittedBytes - checkpointedBytes > mostUncheckpointedBytes;
  }

  CompletableFuture<Void> available() {
    return isFull() ? room : handoff.available();
  }

  SyncSplit.Log snapshot(long checkpoint) {
    checkpoints.put(checkpoint, new Mark(counter.position(), emittedBytes, stale.found()));
    if (isCaughtUp()) {
      counter.settle(resumption.entry().generation());
    }
    // Until the reader has started, the saved state has not passed its checks.
    return emittedUpTo == null
        ? resumption.split()
        : counter.snapshot(resumption.entry().generation());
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
    Optional.ofNullable(reader).ifPresent(opened -> opened.acknowledge(mark.position()));
    if (emittedBytes == checkpointedBytes && ++quietCheckpoints == QUIET_CHECKPOINTS_UNTIL_IDLE) {
      // Has the task poll once more.
      handoff.available().complete(null);
    }
    applied.checkpointed(mark.position(), mark.emittedBytes());
    checkpointedBytes = mark.emittedBytes();
    checkpoints.headMap(checkpoint, true).clear();
    room.complete(null);
    room = new CompletableFuture<>();
  }

  void close() throws InterruptedException {
    reporter.close();
    // A reader that starts after this ends at its first event.
    handoff.close();
    Optional.ofNullable(reader).ifPresent(LogReader::stop);
    threads.forEach(Thread::interrupt);
    threads.get(0).join(Duration.ofSeconds(10).toMillis());
  }
}
