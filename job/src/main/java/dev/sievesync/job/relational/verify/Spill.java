package dev.sievesync.job.relational.verify;

import dev.sievesync.udf.change.Wire;
import dev.sievesync.udf.keys.ScratchFile;
import dev.sievesync.udf.problem.CannotContinueException;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.util.function.ObjLongConsumer;
import org.apache.flink.core.memory.DataInputView;
import org.apache.flink.core.memory.DataInputViewStreamWrapper;
import org.apache.flink.core.memory.DataOutputViewStreamWrapper;

/** A temporary file of keys and digests. */
final class Spill implements AutoCloseable {
  private final FileChannel file;
  private final DataOutputViewStreamWrapper out;
  private long entries;

  Spill() {
    try {
      file = ScratchFile.open();
    } catch (IOException e) {
      throw failure(e);
    }
    out = new DataOutputViewStreamWrapper(new BufferedOutputStream(Channels.newOutputStream(file)));
  }

  void write(Unmatched.Print row, long count) {
    try {
      Wire.writeRow(row.key(), out);
      out.writeLong(row.digest());
      out.writeLong(count);
      entries++;
    } catch (IOException e) {
      throw failure(e);
    }
  }

  /** Reads it all back, and frees its space. */
  void read(ObjLongConsumer<Unmatched.Print> receiver) {
    try (file) {
      out.flush();
      DataInputView in =
          new DataInputViewStreamWrapper(
              new BufferedInputStream(Channels.newInputStream(file.position(0))));
      for (long left = entries; left > 0; left--) {
        receiver.accept(new Unmatched.Print(Wire.readRow(in), in.readLong()), in.readLong());
      }
    } catch (IOException e) {
      throw failure(e);
    }
  }

  private static CannotContinueException failure(IOException cause) {
    return new CannotContinueException(
        "Unmatched keys cannot be kept in %s: %s. Make room there, or name another folder with SIEVESYNC_JAVA_OPTS=-Djava.io.tmpdir=FOLDER."
            .formatted(System.getProperty("java.io.tmpdir"), cause),
        cause);
  }

  @Override
  public void close() throws IOException {
    file.close();
  }
}
