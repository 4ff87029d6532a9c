package dev.sievesync.job.relational.flink.log;

import dev.sievesync.job.config.Mode;
import dev.sievesync.udf.change.ChangeBatch;
import org.apache.flink.api.connector.source.Boundedness;
import org.apache.flink.api.connector.source.Source;
import org.apache.flink.api.connector.source.SourceReader;
import org.apache.flink.api.connector.source.SourceReaderContext;
import org.apache.flink.api.connector.source.SplitEnumerator;
import org.apache.flink.api.connector.source.SplitEnumeratorContext;
import org.apache.flink.core.io.SimpleVersionedSerializer;
import org.apache.flink.util.function.SerializableSupplier;

/**
 * Reads a flow. The log position was taken before the copy, and the log is replayed from there with
 * nothing skipped, so the replay mends whatever the copy saw half-way or an aborted copy left.
 */
public final class SyncSource implements Source<ChangeBatch, SyncSplit, CopyState> {
  private static final long serialVersionUID = 1L;

  private final Mode mode;
  private final SerializableSupplier<PlanKeeper> keepers;

  public SyncSource(Mode mode, SerializableSupplier<PlanKeeper> keepers) {
    this.mode = mode;
    this.keepers = keepers;
  }

  @Override
  public Boundedness getBoundedness() {
    return mode.follows() ? Boundedness.CONTINUOUS_UNBOUNDED : Boundedness.BOUNDED;
  }

  @Override
  public SplitEnumerator<SyncSplit, CopyState> createEnumerator(
      SplitEnumeratorContext<SyncSplit> context) {
    return restoreEnumerator(context, CopyState.NONE);
  }

  @Override
  public SplitEnumerator<SyncSplit, CopyState> restoreEnumerator(
      SplitEnumeratorContext<SyncSplit> context, CopyState state) {
    return new PlanDistributor(context, keepers.get(), state);
  }

  @Override
  public SourceReader<ChangeBatch, SyncSplit> createReader(SourceReaderContext context) {
    return new SyncReader(context);
  }

  @Override
  public SimpleVersionedSerializer<SyncSplit> getSplitSerializer() {
    return new SyncSplit.SplitCodec();
  }

  @Override
  public SimpleVersionedSerializer<CopyState> getEnumeratorCheckpointSerializer() {
    return new CopyState.StateCodec();
  }
}
