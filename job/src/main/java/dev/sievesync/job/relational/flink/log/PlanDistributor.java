package dev.sievesync.job.relational.flink.log;

import static java.util.Objects.requireNonNull;

import dev.sievesync.job.engine.jdbc.Failures;
import dev.sievesync.job.relational.plan.Assignment;
import dev.sievesync.job.relational.plan.Parcels;
import dev.sievesync.udf.problem.PlanOutdatedException;
import java.util.List;
import org.apache.flink.api.connector.source.SourceEvent;
import org.apache.flink.api.connector.source.SplitEnumerator;
import org.apache.flink.api.connector.source.SplitEnumeratorContext;
import org.apache.flink.util.ExceptionUtils;
import org.jspecify.annotations.Nullable;

/**
 * Gets a flow's plan, sends it to the readers, and then leaves the splits to a {@link
 * SplitAssigner}.
 */
final class PlanDistributor implements SplitEnumerator<SyncSplit, CopyState> {
  private static final long LOCK_INTERVAL_MILLIS = 5_000;

  /** A reader asks for no work until it has this. */
  @SuppressWarnings("ArrayRecordComponent") // Nobody compares or changes it.
  record PlanEvent(byte[] parcel) implements SourceEvent {}

  private record Ready(Assignment assignment, PlanEvent event, CopyState state) {}

  private final SplitEnumeratorContext<SyncSplit> context;
  private final PlanKeeper keeper;
  private final CopyState restored;
  private @Nullable Ready ready;
  private @Nullable SplitAssigner assigner;

  PlanDistributor(
      SplitEnumeratorContext<SyncSplit> context, PlanKeeper keeper, CopyState restored) {
    this.context = context;
    this.keeper = keeper;
    this.restored = restored;
  }

  @Override
  public void start() {
    context.callAsync(
        this::plan,
        (planned, failure) -> {
          rethrow(failure);
          ready = planned;
          assigner = new SplitAssigner(context, planned.assignment(), planned.state());
          assigner.start();
          context.registeredReaders().keySet().forEach(this::addReader);
          context.callAsync(
              () -> {
                keeper.keepLock();
                return true;
              },
              (kept, lost) -> rethrow(lost),
              LOCK_INTERVAL_MILLIS,
              LOCK_INTERVAL_MILLIS);
        });
  }

  private Ready plan() throws Exception {
    byte[] packed = keeper.open();
    Assignment assignment = Parcels.open(packed);
    return new Ready(
        assignment,
        new PlanEvent(packed),
        restored.continuedBy(assignment.flow(), assignment.entry()));
  }

  /**
   * Only a keeper that makes plans can find one outdated, and it makes another after the restart.
   */
  private static void rethrow(@Nullable Throwable failure) {
    if (failure != null) {
      throw ExceptionUtils.findThrowable(failure, PlanOutdatedException.class)
          .map(RuntimeException.class::cast)
          .orElseGet(() -> Failures.forFlink(failure));
    }
  }

  @Override
  public void addReader(int reader) {
    if (ready != null) {
      context.sendEventToSourceReader(reader, ready.event());
    }
  }

  @Override
  public void handleSplitRequest(int reader, @Nullable String host) {
    requireNonNull(assigner).handleSplitRequest(reader);
  }

  /** Flink takes fewer checkpoints during what it calls a backlog, which is what idleness needs. */
  @Override
  public void handleSourceEvent(int reader, SourceEvent event) {
    context.setIsProcessingBacklog(((SplitAssigner.Idle) event).idle());
  }

  /** Flink calls this for every reader that fails, and does not say why. */
  @Override
  public void addSplitsBack(List<SyncSplit> splits, int reader) {
    if (ready != null && ready.assignment().replansInPlace()) {
      throw new PlanOutdatedException(
          "A task failed, so the whole job is planned and started again");
    }
    context.setIsProcessingBacklog(false);
    if (assigner != null) {
      assigner.addSplitsBack(splits, reader);
    }
  }

  @Override
  public CopyState snapshotState(long checkpoint) {
    return assigner == null ? restored : assigner.snapshotState(checkpoint);
  }

  @Override
  public void notifyCheckpointComplete(long checkpoint) {
    if (assigner != null) {
      assigner.notifyCheckpointComplete(checkpoint);
    }
  }

  @Override
  public void close() {
    if (assigner != null) {
      assigner.close();
    }
    keeper.close();
  }
}
