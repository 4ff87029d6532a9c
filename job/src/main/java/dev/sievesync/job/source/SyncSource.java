package dev.sievesync.job.source;

import dev.sievesync.job.engine.Failures;
import dev.sievesync.job.ledger.LedgerEntry;
import dev.sievesync.job.ledger.Phase;
import dev.sievesync.job.plan.Flow;
import dev.sievesync.udf.change.ChangeBatch;
import dev.sievesync.udf.objects.Route;
import dev.sievesync.udf.problem.CannotContinueException;
import java.util.List;
import org.apache.flink.api.connector.source.Boundedness;
import org.apache.flink.api.connector.source.Source;
import org.apache.flink.api.connector.source.SourceReader;
import org.apache.flink.api.connector.source.SourceReaderContext;
import org.apache.flink.api.connector.source.SplitEnumerator;
import org.apache.flink.api.connector.source.SplitEnumeratorContext;
import org.apache.flink.core.io.SimpleVersionedSerializer;

/**
 * Reads a flow. The log position was taken before the copy, and the log is replayed from there with
 * nothing skipped, so the replay mends whatever the copy saw half-way or an aborted copy left.
 */
public final class SyncSource implements Source<ChangeBatch, SyncSplit, CopyState> {
  private static final long serialVersionUID = 1L;

  private final Flow flow;
  private final LedgerEntry entry;

  public SyncSource(Flow flow, LedgerEntry entry) {
    this.flow = flow;
    this.entry = entry;
  }

  @Override
  public Boundedness getBoundedness() {
    return flow.mode().follows() ? Boundedness.CONTINUOUS_UNBOUNDED : Boundedness.BOUNDED;
  }

  @Override
  public SplitEnumerator<SyncSplit, CopyState> createEnumerator(
      SplitEnumeratorContext<SyncSplit> context) {
    List<String> toCopy =
        entry.phase() == Phase.COPYING ? flow.routes().stream().map(Route::id).toList() : List.of();
    SyncSplit.Log log = flow.mode().follows() ? new SyncSplit.Log(entry.start(), 0, 0) : null;
    return restoreEnumerator(context, new CopyState(entry.incarnation(), toCopy, List.of(), log));
  }

  @Override
  public SplitEnumerator<SyncSplit, CopyState> restoreEnumerator(
      SplitEnumeratorContext<SyncSplit> context, CopyState state) {
    if (!state.incarnation().equals(entry.incarnation())) {
      throw Failures.forFlink(
          new CannotContinueException(
              "The saved state belongs to an earlier job of this name, which was dropped. Start"
                  + " without it."));
    }
    return new SplitAssigner(context, flow, entry, state);
  }

  @Override
  public SourceReader<ChangeBatch, SyncSplit> createReader(SourceReaderContext context) {
    return new SyncReader(context, flow);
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
