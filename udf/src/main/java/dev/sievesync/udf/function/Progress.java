package dev.sievesync.udf.function;

import dev.sievesync.udf.change.Codec;
import java.io.IOException;
import org.apache.flink.core.memory.DataInputView;
import org.apache.flink.core.memory.DataOutputView;

/**
 * What one lane has seen of one route.
 *
 * @param copied a Redis database's keys; the ledger counts a table's rows
 * @param passed logged changes that became an upsert or a delete
 * @param filtered logged changes that the destination has no need of
 * @param sequence the number of the last logged change
 */
public record Progress(long copied, long passed, long filtered, long sequence) {
  public static final Progress NONE = new Progress(0, 0, 0, 0);

  Progress plus(Progress step) {
    return new Progress(
        copied + step.copied,
        passed + step.passed,
        filtered + step.filtered,
        Math.max(sequence, step.sequence));
  }

  /** The saved form. */
  public static final class ProgressCodec extends Codec<Progress> {
    private static final long serialVersionUID = 1L;

    @Override
    public int getVersion() {
      return 1;
    }

    @Override
    public void write(Progress progress, DataOutputView out) throws IOException {
      out.writeLong(progress.copied);
      out.writeLong(progress.passed);
      out.writeLong(progress.filtered);
      out.writeLong(progress.sequence);
    }

    @Override
    public Progress read(DataInputView in) throws IOException {
      return new Progress(in.readLong(), in.readLong(), in.readLong(), in.readLong());
    }
  }
}
