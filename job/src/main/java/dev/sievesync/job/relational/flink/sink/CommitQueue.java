package dev.sievesync.job.relational.flink.sink;

import dev.sievesync.job.relational.commit.PendingCommit;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import org.apache.flink.core.memory.DataInputView;
import org.apache.flink.core.memory.DataInputViewStreamWrapper;
import org.apache.flink.core.memory.DataOutputSerializer;
import org.apache.flink.runtime.state.OperatorStateCheckpointOutputStream;
import org.apache.flink.runtime.state.StateInitializationContext;
import org.apache.flink.runtime.state.StatePartitionStreamProvider;
import org.apache.flink.runtime.state.StateSnapshotContext;

/**
 * A writer's commits that wait for their checkpoints to complete, oldest first.
 *
 * <p>They are streamed into raw operator state. Flink's Sink interface would copy them six times
 * for each checkpoint, and restore them with one system call for each byte.
 */
final class CommitQueue {
  private static final int BUFFER_BYTES = 1 << 16;

  /** Before the checkpoint that is to hold them, changes have this for its number. */
  private static final long UNSAVED = Long.MAX_VALUE;

  /** A restored commit has this for its checkpoint's number. */
  static final long RESTORED = 0;

  private record Pending(long checkpoint, PendingCommit commit) {}

  private final List<Pending> pending = new ArrayList<>();

  CommitQueue(StateInitializationContext context) throws IOException {
    for (StatePartitionStreamProvider partition : context.getRawOperatorStateInputs()) {
      DataInputView in =
          new DataInputViewStreamWrapper(new BufferedInputStream(partition.getStream()));
      int version = in.readInt();
      for (int left = in.readInt(); left > 0; left--) {
        pending.add(new Pending(RESTORED, PendingCommit.CODEC.read(version, in)));
      }
    }
  }

  /** One that is empty can still end a transaction. */
  void add(PendingCommit commit) {
    if (!commit.parts().isEmpty() || commit.isWhole()) {
      pending.add(new Pending(UNSAVED, commit));
    }
  }

  /** One partition holds all of a subtask's commits, so that rescaling keeps them in order. */
  void save(StateSnapshotContext context) throws Exception {
    if (pending.isEmpty()) {
      return;
    }
    pending.replaceAll(
        each -> new Pending(Math.min(each.checkpoint(), context.getCheckpointId()), each.commit()));
    OperatorStateCheckpointOutputStream state = context.getRawOperatorStateOutput();
    state.startNewPartition();
    Buffer out = new Buffer(state);
    out.writeInt(PendingCommit.CODEC.getVersion());
    out.writeInt(pending.size());
    for (Pending each : pending) {
      PendingCommit.CODEC.write(each.commit(), out);
    }
    out.flush();
  }

  /** Java's own buffered streams would take two locks for each number and row. */
  private static final class Buffer extends DataOutputSerializer {
    private final OutputStream target;

    Buffer(OutputStream target) {
      super(BUFFER_BYTES);
      this.target = target;
    }

    @Override
    public void write(byte[] bytes) throws IOException {
      if (length() + bytes.length > BUFFER_BYTES) {
        flush();
      }
      if (bytes.length > BUFFER_BYTES) {
        target.write(bytes);
      } else {
        super.write(bytes);
      }
    }

    void flush() throws IOException {
      target.write(getSharedBuffer(), 0, length());
      clear();
    }
  }

  /** They must be committed before the next checkpoint is taken, which no longer has them. */
  Queue<PendingCommit> takeUpTo(long checkpoint) {
    Queue<PendingCommit> due = new ArrayDeque<>();
    while (!pending.isEmpty() && pending.get(0).checkpoint() <= checkpoint) {
      due.add(pending.remove(0).commit());
    }
    return due;
  }
}
