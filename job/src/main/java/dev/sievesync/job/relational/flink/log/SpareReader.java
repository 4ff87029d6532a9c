package dev.sievesync.job.relational.flink.log;

import dev.sievesync.job.config.Mode;
import dev.sievesync.job.engine.jdbc.Failures;
import dev.sievesync.job.relational.flink.FlowEvent;
import dev.sievesync.udf.problem.CannotContinueException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.apache.flink.api.connector.source.ReaderOutput;
import org.apache.flink.api.connector.source.SourceReader;
import org.apache.flink.core.io.InputStatus;

/** A log has one reader. If an autoscaler gives the source more subtasks, they do nothing. */
final class SpareReader implements SourceReader<FlowEvent, SyncSplit> {
  private final Mode mode;

  SpareReader(Mode mode) {
    this.mode = mode;
  }

  @Override
  public void start() {}

  /** Release 0.1.0 saved several splits, which Flink spreads over the subtasks. */
  @Override
  public void addSplits(List<SyncSplit> splits) {
    throw Failures.forFlink(
        new CannotContinueException(
            "The saved state needs the operator `copy and log` at parallelism 1. Start the job once"
                + " with no override for it."));
  }

  @Override
  public InputStatus pollNext(ReaderOutput<FlowEvent> output) {
    return mode.follows() ? InputStatus.NOTHING_AVAILABLE : InputStatus.END_OF_INPUT;
  }

  @Override
  public CompletableFuture<Void> isAvailable() {
    return new CompletableFuture<>();
  }

  @Override
  public List<SyncSplit> snapshotState(long checkpoint) {
    return List.of();
  }

  @Override
  public void notifyNoMoreSplits() {}

  @Override
  public void close() {}
}
