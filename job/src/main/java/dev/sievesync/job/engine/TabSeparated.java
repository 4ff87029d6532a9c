package dev.sievesync.job.engine;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.sievesync.udf.row.Row;
import java.io.ByteArrayInputStream;
import java.util.Arrays;
import java.util.List;

/** The text that both PostgreSQL's {@code COPY} and MySQL's {@code LOAD DATA} read by default. */
public final class TabSeparated {
  private static final byte[] HEX = "0123456789abcdef".getBytes(US_ASCII);

  private byte[] buffer = new byte[1 << 16];
  private int size;

  private TabSeparated() {}

  /** How an engine wants the values of one column written. */
  public interface Spelling {
    void write(byte[] value, TabSeparated out);
  }

  public static ByteArrayInputStream of(List<Row> rows, List<Spelling> spellings) {
    TabSeparated out = new TabSeparated();
    Spelling[] columns = spellings.toArray(new Spelling[0]);
    byte[] nullMark = {'\\', 'N'};
    for (Row row : rows) {
      for (int i = 0; i < columns.length; i++) {
        byte[] value = row.bytes(i);
        if (value == null) {
          out.verbatim(nullMark);
        } else {
          columns[i].write(value, out);
        }
        out.reserve(1);
        out.buffer[out.size++] = (byte) (i == columns.length - 1 ? '\n' : '\t');
      }
    }
    return new ByteArrayInputStream(out.buffer, 0, out.size);
  }

  public void verbatim(byte[] value) {
    reserve(value.length);
    System.arraycopy(value, 0, buffer, size, value.length);
    size += value.length;
  }

  public void escaped(byte[] value) {
    reserve(2 * value.length);
    byte[] target = buffer;
    int end = size;
    for (byte b : value) {
      if (b == '\\' || b == '\t' || b == '\n' || b == '\r') {
        target[end++] = '\\';
        target[end++] = (byte) (b == '\t' ? 't' : b == '\n' ? 'n' : b == '\r' ? 'r' : '\\');
      } else {
        target[end++] = b;
      }
    }
    size = end;
  }

  public void hex(byte[] value) {
    reserve(2 * value.length);
    for (byte b : value) {
      buffer[size++] = HEX[(b >> 4) & 15];
      buffer[size++] = HEX[b & 15];
    }
  }

  private void reserve(int bytes) {
    if (size + bytes > buffer.length) {
      buffer = Arrays.copyOf(buffer, Math.max(size + bytes, 2 * buffer.length));
    }
  }
}
