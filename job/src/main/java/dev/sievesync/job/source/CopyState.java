package dev.sievesync.job.source;

import dev.sievesync.udf.change.Codec;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.core.memory.DataInputView;
import org.apache.flink.core.memory.DataOutputView;
import org.jspecify.annotations.Nullable;

/**
 * The work that no reader has yet.
 *
 * @param unplanned the routes that are not yet cut into ranges
 * @param log null once a reader has it, and in a job that only copies
 */
public record CopyState(
    String incarnation,
    int generation,
    List<String> unplanned,
    List<SyncSplit.Range> ranges,
    SyncSplit.@Nullable Log log) {

  /** The saved form. It embeds splits, so its version rises with theirs. */
  static final class StateCodec extends Codec<CopyState> {
    private static final long serialVersionUID = 1L;
    private static final SyncSplit.SplitCodec SPLITS = new SyncSplit.SplitCodec();

    @Override
    public int getVersion() {
      return 1;
    }

    @Override
    public void write(CopyState state, DataOutputView out) throws IOException {
      out.writeUTF(state.incarnation);
      out.writeInt(state.generation);
      out.writeInt(state.unplanned.size());
      for (String route : state.unplanned) {
        out.writeUTF(route);
      }
      out.writeInt(state.ranges.size());
      for (SyncSplit range : state.ranges) {
        SPLITS.write(range, out);
      }
      out.writeBoolean(state.log != null);
      if (state.log != null) {
        SPLITS.write(state.log, out);
      }
    }

    @Override
    public CopyState read(DataInputView in) throws IOException {
      String incarnation = in.readUTF();
      int generation = in.readInt();
      List<String> unplanned = new ArrayList<>();
      for (int left = in.readInt(); left > 0; left--) {
        unplanned.add(in.readUTF());
      }
      List<SyncSplit.Range> ranges = new ArrayList<>();
      for (int left = in.readInt(); left > 0; left--) {
        ranges.add((SyncSplit.Range) SPLITS.read(in));
      }
      return new CopyState(
          incarnation,
          generation,
          unplanned,
          ranges,
          in.readBoolean() ? (SyncSplit.Log) SPLITS.read(in) : null);
    }
  }
}
