package dev.sievesync.job.relational.flink.log;

import static java.util.Objects.requireNonNull;

import dev.sievesync.job.relational.flink.Lanes;
import dev.sievesync.job.relational.flink.copy.RangeCopier;
import dev.sievesync.job.relational.ledger.LedgerEntry;
import dev.sievesync.job.relational.ledger.Phase;
import dev.sievesync.job.relational.plan.Assignment;
import dev.sievesync.job.relational.plan.Parcels;
import dev.sievesync.udf.change.ChangeBatch;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.apache.flink.api.connector.source.ReaderOutput;
import org.apache.flink.api.connector.source.SourceEvent;
import org.apache.flink.api.connector.source.SourceReader;
import org.apache.flink.api.connector.source.SourceReaderContext;
import org.apache.flink.core.io.InputStatus;
import org.jspecify.annotations.Nullable;

/** Copies the ranges that it is given, and follows the log if it has that and is told to. */
final class SyncReader implements SourceReader<ChangeBatch, SyncSplit> {
  private final SourceReaderContext context;
  private final Deque<SyncSplit.Range> ranges = new ArrayDeque<>();
  private @Nullable Assignment assignment;
  private byte @Nullable [] unsentPlan;
  private boolean logReleased;
  private @Nullable RangeCopier copier;
  private SyncSplit.@Nullable Log log;
  private @Nullable LogFollower follower;
  private boolean copying;
  private boolean noMoreSplits;
  private CompletableFuture<Void> assigned = new CompletableFuture<>();

  SyncReader(SourceReaderContext context) {
    this.context = context;
  }

  @Override
  public void start() {}

  @Override
  public void addSplits(List<SyncSplit> splits) {
    for (SyncSplit split : splits) {
      if (split instanceof SyncSplit.Log held) {
        log = held;
      } else if (split instanceof SyncSplit.Range range) {
        ranges.add(range);
      }
    }
    assigned.complete(null);
  }

  @Override
  public void handleSourceEvents(SourceEvent event) {
    if (event instanceof PlanDistributor.PlanEvent plan) {
      unsentPlan = plan.parcel();
    } else {
      logReleased = true;
    }
    assigned.complete(null);
  }

  @Override
  public InputStatus pollNext(ReaderOutput<ChangeBatch> output) {
    if (unsentPlan != null) {
      adopt(unsentPlan, output);
      unsentPlan = null;
    }
    if (assigned.isDone()) {
      assigned = new CompletableFuture<>();
    }
    if (assignment == null) {
      return InputStatus.NOTHING_AVAILABLE;
    }
    try {
      return work(assignment, output);
    } catch (RuntimeException e) {
      throw assignment.forFlink(e);
    }
  }

  private void adopt(byte[] plan, ReaderOutput<ChangeBatch> output) {
    assignment = Parcels.open(plan);

    for (int lane = 0; lane < ChangeBatch.LANES; lane++) {
      output.collect(ChangeBatch.ofPlan(lane, plan));
    }
    // A later generation copies again whatever an earlier one had not finished.
    LedgerEntry entry = assignment.entry();
    ranges.removeIf(
        range -> range.generation() != entry.generation() || entry.phase() != Phase.COPYING);
    if (ranges.isEmpty()) {
      context.sendSplitRequest();
    }
  }

  private InputStatus work(Assignment plan, ReaderOutput<ChangeBatch> output) {
    if (logReleased) {
      closeCopier();
      if (log != null && follower == null) {
        follower =
            new LogFollower(
                plan,
                log,
                context.metricGroup(),
                // One flow's idleness would slow the others' checkpoints.
                idle ->
                    context.sendSourceEventToCoordinator(
                        new SplitAssigner.Idle(idle && plan.flows() == 1)));
        follower.start();
      }
    }
    if (follower != null) {
      follower.emit(output::collect);
    } else if (!ranges.isEmpty()) {
      return copy(plan, output);
    }
    return noMoreSplits ? InputStatus.END_OF_INPUT : InputStatus.NOTHING_AVAILABLE;
  }

  private InputStatus copy(Assignment plan, ReaderOutput<ChangeBatch> output) {
    if (copier == null) {
      copier =
          new RangeCopier(
              plan,
              Lanes.of(context.getIndexOfSubtask(), context.currentParallelism()),
              context.currentParallelism());
    }
    if (!copying) {
      copier.start(ranges.element());
      copying = true;
    }
    if (!copier.emit(output::collect)) {
      return InputStatus.NOTHING_AVAILABLE;
    }
    copying = false;
    ranges.remove();
    if (ranges.isEmpty()) {
      context.sendSplitRequest();
    }
    return InputStatus.MORE_AVAILABLE;
  }

  @Override
  public CompletableFuture<Void> isAvailable() {
    if (follower != null) {
      return follower.available();
    }
    return copying ? requireNonNull(copier).available() : assigned;
  }

  /** A range under way is saved whole: a restart reads it again, and the sink takes repeats. */
  @Override
  public List<SyncSplit> snapshotState(long checkpoint) {
    List<SyncSplit> splits = new ArrayList<>(ranges);
    if (log != null) {
      splits.add(follower != null ? follower.snapshot(checkpoint) : log);
    }
    return splits;
  }

  @Override
  public void notifyCheckpointComplete(long checkpoint) {
    LogFollower following = follower;
    if (following != null) {
      requireNonNull(assignment).guard(() -> following.checkpointCompleted(checkpoint));
    }
  }

  @Override
  public void notifyNoMoreSplits() {
    noMoreSplits = true;
    assigned.complete(null);
  }

  private void closeCopier() {
    if (copier != null) {
      copier.close();
      copier = null;
    }
  }

  @Override
  public void close() throws InterruptedException {
    closeCopier();
    if (follower != null) {
      follower.close();
    }
  }
}
