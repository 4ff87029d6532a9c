package dev.sievesync.job.relational.flink.log;

import dev.sievesync.job.config.Mode;
import dev.sievesync.job.relational.flink.FlowEvent;
import dev.sievesync.job.relational.lifecycle.Supervision;
import org.apache.flink.api.connector.source.Boundedness;
import org.apache.flink.api.connector.source.Source;
import org.apache.flink.api.connector.source.SourceReader;
import org.apache.flink.api.connector.source.SourceReaderContext;
import org.apache.flink.api.connector.source.SplitEnumerator;
import org.apache.flink.api.connector.source.SplitEnumeratorContext;
import org.apache.flink.core.io.SimpleVersionedSerializer;

/**
 * A flow's one source: it reads the log without a pause, and says which ranges are to be copied
 * beside it. It changes no table at the destination.
 */
public final class SyncSource implements Source<FlowEvent, SyncSplit, SourceState> {
  private static final long serialVersionUID = 1L;

  private final String flow;
  private final Mode mode;
  private final Supervision supervision;

  public SyncSource(String flow, Mode mode, Supervision supervision) {
    this.flow = flow;
    this.mode = mode;
    this.supervision = supervision;
  }

  @Override
  public Boundedness getBoundedness() {
    return mode.follows() ? Boundedness.CONTINUOUS_UNBOUNDED : Boundedness.BOUNDED;
  }

  @Override
  public SplitEnumerator<SyncSplit, SourceState> createEnumerator(
      SplitEnumeratorContext<SyncSplit> context) {
    return restoreEnumerator(context, SourceState.NONE);
  }

  @Override
  public SplitEnumerator<SyncSplit, SourceState> restoreEnumerator(
      SplitEnumeratorContext<SyncSplit> context, SourceState state) {
    return new SyncEnumerator(context, flow, supervision, state);
  }

  @Override
  public SourceReader<FlowEvent, SyncSplit> createReader(SourceReaderContext context) {
    return context.getIndexOfSubtask() == SyncEnumerator.READER
        ? new SyncReader(context)
        : new SpareReader(mode);
  }

  @Override
  public SimpleVersionedSerializer<SyncSplit> getSplitSerializer() {
    return new SyncSplit.SplitCodec();
  }

  @Override
  public SimpleVersionedSerializer<SourceState> getEnumeratorCheckpointSerializer() {
    return new SourceState.StateCodec();
  }
}
