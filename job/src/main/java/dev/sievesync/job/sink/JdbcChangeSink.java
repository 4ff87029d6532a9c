package dev.sievesync.job.sink;

import dev.sievesync.job.ledger.LedgerEntry;
import dev.sievesync.job.plan.Flow;
import dev.sievesync.udf.change.ChangeBatch;
import org.apache.flink.api.connector.sink2.Committer;
import org.apache.flink.api.connector.sink2.CommitterInitContext;
import org.apache.flink.api.connector.sink2.Sink;
import org.apache.flink.api.connector.sink2.SinkWriter;
import org.apache.flink.api.connector.sink2.SupportsCommitter;
import org.apache.flink.api.connector.sink2.WriterInitContext;
import org.apache.flink.core.io.SimpleVersionedSerializer;

/**
 * Writes a flow exactly once, without XA. Logged changes are compacted into the checkpoint and,
 * when it completes, applied in one local transaction with the ledger's marks. A mark is the number
 * of a change, so it holds across restarts, rescaling and older savepoints.
 */
public final class JdbcChangeSink implements Sink<ChangeBatch>, SupportsCommitter<PendingCommit> {
  private static final long serialVersionUID = 1L;

  private final Flow flow;
  private final LedgerEntry entry;

  public JdbcChangeSink(Flow flow, LedgerEntry entry) {
    this.flow = flow;
    this.entry = entry;
  }

  @Override
  public SinkWriter<ChangeBatch> createWriter(WriterInitContext context) {
    return new CompactingWriter(flow, entry);
  }

  @Override
  public Committer<PendingCommit> createCommitter(CommitterInitContext context) {
    return new ChangeCommitter(flow, entry);
  }

  @Override
  public SimpleVersionedSerializer<PendingCommit> getCommittableSerializer() {
    return new PendingCommit.CommitCodec();
  }
}
