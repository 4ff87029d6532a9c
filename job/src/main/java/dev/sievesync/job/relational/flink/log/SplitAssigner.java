package dev.sievesync.job.relational.flink.log;

import dev.sievesync.job.engine.jdbc.Failures;
import dev.sievesync.job.relational.flink.copy.CopyGauges;
import dev.sievesync.job.relational.ledger.LedgerEntry;
import dev.sievesync.job.relational.ledger.Phase;
import dev.sievesync.job.relational.ledger.Reporter;
import dev.sievesync.job.relational.lifecycle.CopyEnd;
import dev.sievesync.job.relational.plan.Assignment;
import dev.sievesync.job.relational.plan.Flow;
import dev.sievesync.job.relational.read.RangePlanner;
import dev.sievesync.udf.objects.Route;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.Executors;
import java.util.function.Consumer;
import org.apache.flink.api.connector.source.SourceEvent;
import org.apache.flink.api.connector.source.SplitEnumeratorContext;
import org.jspecify.annotations.Nullable;

/**
 * Hands out the ranges, and withholds the log until the copy is committed. Otherwise a late load
 * could bring back a row that the log had deleted.
 *
 * <p>A reader asks for work only when it has emitted all that it had, and the sink commits a load
 * before it takes the next record. So when a checkpoint completes that began with every reader
 * waiting and no range left, the copy is committed and no restart will repeat any of it.
 */
final class SplitAssigner {
  private static final long NOT_YET = Long.MAX_VALUE;

  /** Lets the reader that holds the log start on it. */
  record LogReleased() implements SourceEvent {}

  /** Says whether the log has brought nothing for a while. */
  record Idle(boolean idle) implements SourceEvent {}

  private final SplitEnumeratorContext<SyncSplit> context;
  private final Assignment assignment;
  private final Flow flow;
  private final LedgerEntry entry;
  private final RangePlanner planner;
  private final CopyGauges gauges;
  private final Reporter reporter;
  private final Set<String> unplanned;
  private final Deque<SyncSplit.Range> ranges;
  private final Queue<Integer> waiting = new ArrayDeque<>();
  private SyncSplit.@Nullable Log log;
  private long copyEndsAtCheckpoint = NOT_YET;
  private boolean endingCopy;
  private boolean copyIsOver;

  SplitAssigner(SplitEnumeratorContext<SyncSplit> context, Assignment assignment, CopyState state) {
    this.context = context;
    this.assignment = assignment;
    this.flow = assignment.flow();
    this.entry = assignment.entry();
    this.planner = new RangePlanner(flow.source());
    this.gauges = new CopyGauges(context.metricGroup());
    this.reporter = flow.reporter(Reporter.Kind.COPY, "", gauges::figures);
    this.unplanned = new LinkedHashSet<>(state.unplanned());
    this.ranges = new ArrayDeque<>(state.ranges());
    this.log = state.log();
    this.copyIsOver = entry.phase() == Phase.FOLLOWING || entry.phase() == Phase.DONE;
  }

  void start() {
    for (Route route : flow.routes()) {
      if (unplanned.contains(route.id())) {
        call(
            () -> planner.plan(route, entry.generation()),
            planned -> {
              unplanned.remove(route.id());
              ranges.addAll(planned);
            });
      }
    }
    // Calls run one after another, so this one comes last.
    call(Executors.callable(planner::disconnect), unused -> {});
  }

  /** Runs {@code work} off the coordinator's thread, and {@code then} on it. */
  private <T> void call(Callable<T> work, Consumer<T> then) {
    context.callAsync(
        work,
        (result, failure) -> {
          if (failure != null) {
            throw assignment.forFlink(Failures.forFlink(failure));
          }
          then.accept(result);
          assign();
        });
  }

  void handleSplitRequest(int reader) {
    if (log != null) {
      context.assignSplit(log, reader);
      log = null;
    }
    gauges.finished(reader);
    waiting.add(reader);
    assign();
  }

  private void assign() {
    while (!waiting.isEmpty() && !ranges.isEmpty()) {
      int reader = waiting.remove();
      SyncSplit.Range range = ranges.remove();
      gauges.started(reader, range, ranges.size() + unplanned.size());
      context.assignSplit(range, reader);
    }
    if (copyIsOver) {
      waiting.forEach(
          flow.mode().follows()
              ? reader -> context.sendEventToSourceReader(reader, new LogReleased())
              : context::signalNoMoreSplits);
      waiting.clear();
    }
  }

  CopyState snapshotState(long checkpoint) {
    if (unplanned.isEmpty() && ranges.isEmpty() && waiting.size() == context.currentParallelism()) {
      copyEndsAtCheckpoint = Math.min(copyEndsAtCheckpoint, checkpoint);
    }
    return new CopyState(
        entry.incarnation(), entry.generation(), List.copyOf(unplanned), List.copyOf(ranges), log);
  }

  void notifyCheckpointComplete(long checkpoint) {
    if (!copyIsOver && !endingCopy && checkpoint >= copyEndsAtCheckpoint) {
      endingCopy = true;
      call(
          () -> {
            CopyEnd.run(flow, entry);
            return true;
          },
          ended -> copyIsOver = ended);
    }
  }

  /** Takes back what a failed reader got since the last checkpoint. */
  void addSplitsBack(List<SyncSplit> splits, int reader) {
    waiting.remove(reader);
    gauges.abandoned(reader);
    copyEndsAtCheckpoint = NOT_YET;
    for (int i = splits.size() - 1; i >= 0; i--) {
      if (splits.get(i) instanceof SyncSplit.Range range) {
        ranges.addFirst(range);
      } else {
        log = (SyncSplit.Log) splits.get(i);
      }
    }
  }

  void close() {
    planner.disconnect();
    reporter.close();
  }
}
