package dev.sievesync.job.engine.postgres.write;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.sievesync.udf.row.Row;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.List;

/**
 * The <a href="https://www.postgresql.org/docs/current/sql-copy.html">binary format</a> of {@code
 * COPY}. It is made as it is read, and ends before the first row that it cannot take.
 */
final class BinaryRows extends InputStream {
  private static final byte[] SIGNATURE = "PGCOPY\n\377\r\n\0".getBytes(ISO_8859_1);
  private static final int NULL_LENGTH = -1;
  private static final short TRAILER = -1;

  /** It takes no longer row. Text goes in pieces, and so needs no copy of one. */
  private static final int CHUNK_BYTES = 1 << 16;

  private final List<Row> rows;
  private final BinaryType[] types;
  private final ByteBuffer buffer = ByteBuffer.allocate(CHUNK_BYTES);
  private int taken;
  private boolean ended;

  BinaryRows(List<Row> rows, List<BinaryType> types) {
    this.rows = rows;
    this.types = types.toArray(new BinaryType[0]);
    // The header has no flags and no extension.
    buffer.put(SIGNATURE).putInt(0).putInt(0).flip();
  }

  /** How many of the first rows it has given so far. */
  int taken() {
    return taken;
  }

  @Override
  public int read() {
    return fill() ? buffer.get() & 0xFF : -1;
  }

  @Override
  public int read(byte[] target, int offset, int length) {
    if (!fill()) {
      return -1;
    }
    int count = Math.min(length, buffer.remaining());
    buffer.get(target, offset, count);
    return count;
  }

  private boolean fill() {
    if (!buffer.hasRemaining() && !ended) {
      buffer.clear();
      int end = chunkEnd();
      int whole = 0;
      while (taken < end && write(rows.get(taken))) {
        taken++;
        whole = buffer.position();
      }
      // The row that it did not take comes up again as the next chunk's first.
      buffer.position(whole);
      if (whole == 0) {
        buffer.putShort(TRAILER);
        ended = true;
      }
      buffer.flip();
    }
    return buffer.hasRemaining();
  }

  /**
   * Past the last row that is sure to fit. Sorted rows lie all over the heap, and in so short a
   * loop the processor fetches many at once.
   */
  private int chunkEnd() {
    int end = taken;
    for (long bytes = 0; end < rows.size(); end++) {
      bytes += rows.get(end).packed().length + (long) types.length * BinaryType.MOST_GROWTH;
      if (bytes > buffer.capacity()) {
        break;
      }
    }
    return end;
  }

  private boolean write(Row row) {
    buffer.putShort((short) types.length);
    for (int i = 0; i < types.length; i++) {
      buffer.putInt(NULL_LENGTH);
      int start = buffer.position();
      if (!row.holdsNull(i)) {
        if (!types[i].write(row.packed(), row.start(i), row.end(i), buffer)) {
          return false;
        }
        buffer.putInt(start - Integer.BYTES, buffer.position() - start);
      }
    }
    return true;
  }
}
