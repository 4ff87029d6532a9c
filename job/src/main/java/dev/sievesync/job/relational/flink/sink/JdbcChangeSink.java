package dev.sievesync.job.relational.flink.sink;

import static java.util.Objects.requireNonNull;

import dev.sievesync.job.relational.plan.Assignment;
import dev.sievesync.job.relational.plan.Parcels;
import dev.sievesync.job.relational.write.PendingCommit;
import dev.sievesync.udf.change.ChangeBatch;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Deque;
import org.apache.flink.core.memory.DataInputView;
import org.apache.flink.core.memory.DataInputViewStreamWrapper;
import org.apache.flink.core.memory.DataOutputView;
import org.apache.flink.core.memory.DataOutputViewStreamWrapper;
import org.apache.flink.runtime.state.OperatorStateCheckpointOutputStream;
import org.apache.flink.runtime.state.StateInitializationContext;
import org.apache.flink.runtime.state.StatePartitionStreamProvider;
import org.apache.flink.runtime.state.StateSnapshotContext;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.jspecify.annotations.Nullable;

/**
 * Writes a flow exactly once, without XA. Logged changes are compacted into the checkpoint and,
 * when it completes, applied in one local transaction with the ledger's marks. A mark is the number
 * of a change, so it holds across restarts, rescaling and older savepoints.
 *
 * <p>It streams its changes into raw operator state. Flink's Sink interface would copy them six
 * times for each checkpoint, and restore them with one system call for each byte.
 */
public final class JdbcChangeSink extends AbstractStreamOperator<Void>
    implements OneInputStreamOperator<ChangeBatch, Void> {
  private static final long serialVersionUID = 1L;
  private static final int BUFFER_BYTES = 1 << 16;
  private static final PendingCommit.CommitCodec CODEC = new PendingCommit.CommitCodec();

  /** The changes of a checkpoint; a restored one has the number 0. */
  private record Pending(long checkpoint, PendingCommit commit) {}

  private record Writers(
      Assignment assignment, CompactingWriter writer, ChangeCommitter committer) {}

  @SuppressWarnings("NullAway.Init") // Set in initializeState.
  private transient Deque<Pending> pending;

  private transient @Nullable Writers writers;

  @Override
  public void initializeState(StateInitializationContext context) throws IOException {
    pending = new ArrayDeque<>();
    for (StatePartitionStreamProvider partition : context.getRawOperatorStateInputs()) {
      DataInputView in =
          new DataInputViewStreamWrapper(new BufferedInputStream(partition.getStream()));
      CODEC.requireVersion(in.readInt());
      for (int left = in.readInt(); left > 0; left--) {
        pending.add(new Pending(0, CODEC.read(in)));
      }
    }
  }

  /**
   * The plan precedes every change, so what was restored is committed before a later change's
   * checkpoint can complete.
   */
  @Override
  public void processElement(StreamRecord<ChangeBatch> element) {
    ChangeBatch batch = element.getValue();
    if (batch.origin() == ChangeBatch.Origin.PLAN) {
      Assignment plan = Parcels.open(batch.plan());
      writers =
          new Writers(
              plan,
              new CompactingWriter(plan.flow(), plan.entry()),
              new ChangeCommitter(
                  plan.flow(),
                  plan.entry(),
                  getMetricGroup(),
                  getRuntimeContext().getTaskInfo().getIndexOfThisSubtask()));
      commitUpTo(0);
    } else {
      Writers current = requireNonNull(writers);
      current.assignment().guard(() -> current.writer().write(batch));
    }
  }

  /** One partition holds all of a subtask's commits, so that rescaling keeps them in order. */
  @Override
  public void snapshotState(StateSnapshotContext context) throws Exception {
    if (writers != null) {
      writers
          .writer()
          .prepareCommit()
          .ifPresent(commit -> pending.add(new Pending(context.getCheckpointId(), commit)));
    }
    if (pending.isEmpty()) {
      return;
    }
    OperatorStateCheckpointOutputStream state = context.getRawOperatorStateOutput();
    state.startNewPartition();
    BufferedOutputStream buffered = new BufferedOutputStream(state, BUFFER_BYTES);
    DataOutputView out = new DataOutputViewStreamWrapper(buffered);
    out.writeInt(CODEC.getVersion());
    out.writeInt(pending.size());
    for (Pending each : pending) {
      CODEC.write(each.commit(), out);
    }
    buffered.flush();
  }

  @Override
  public void notifyCheckpointComplete(long checkpoint) throws Exception {
    super.notifyCheckpointComplete(checkpoint);
    commitUpTo(checkpoint);
  }

  private void commitUpTo(long checkpoint) {
    Writers current = writers;
    while (current != null && !pending.isEmpty() && pending.element().checkpoint() <= checkpoint) {
      current.assignment().guard(() -> current.committer().commit(pending.element().commit()));
      pending.remove();
    }
  }

  @Override
  public void close() {
    if (writers != null) {
      writers.writer().close();
      writers.committer().close();
    }
  }
}
