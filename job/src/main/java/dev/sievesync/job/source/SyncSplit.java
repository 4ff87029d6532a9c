package dev.sievesync.job.source;

import dev.sievesync.job.engine.LogPosition;
import dev.sievesync.udf.change.Codec;
import dev.sievesync.udf.change.Wire;
import dev.sievesync.udf.row.Row;
import java.io.IOException;
import org.apache.flink.api.connector.source.SourceSplit;
import org.apache.flink.core.memory.DataInputView;
import org.apache.flink.core.memory.DataOutputView;

/** A reader's piece of work. */
public sealed interface SyncSplit extends SourceSplit {

  /**
   * The rows of a route whose first key column lies between two bounds.
   *
   * @param count how many ranges the route has
   * @param bounds the lower, inclusive, and the upper, exclusive; NULL is no bound
   */
  record Range(String route, int index, int count, Row bounds) implements SyncSplit {
    @Override
    public String splitId() {
      return route + " #" + index;
    }
  }

  /**
   * The log. Reading resumes at a transaction's start and passes over, by their number, the changes
   * that were already emitted.
   *
   * @param changesBefore how many changes precede {@code position}
   * @param changesEmitted at least as many; more if the checkpoint fell inside a transaction
   */
  record Log(LogPosition position, long changesBefore, long changesEmitted) implements SyncSplit {
    @Override
    public String splitId() {
      return "log";
    }
  }

  /** The saved form. */
  final class SplitCodec extends Codec<SyncSplit> {
    private static final long serialVersionUID = 1L;

    @Override
    public int getVersion() {
      return 1;
    }

    @Override
    public void write(SyncSplit split, DataOutputView out) throws IOException {
      out.writeBoolean(split instanceof Log);
      if (split instanceof Log log) {
        out.writeUTF(log.position().server());
        out.writeUTF(log.position().file());
        out.writeLong(log.position().offset());
        out.writeLong(log.changesBefore());
        out.writeLong(log.changesEmitted());
      } else if (split instanceof Range range) {
        out.writeUTF(range.route());
        out.writeInt(range.index());
        out.writeInt(range.count());
        Wire.writeRow(range.bounds(), out);
      }
    }

    @Override
    public SyncSplit read(DataInputView in) throws IOException {
      return in.readBoolean()
          ? new Log(
              new LogPosition(in.readUTF(), in.readUTF(), in.readLong()),
              in.readLong(),
              in.readLong())
          : new Range(in.readUTF(), in.readInt(), in.readInt(), Wire.readRow(in));
    }
  }
}
