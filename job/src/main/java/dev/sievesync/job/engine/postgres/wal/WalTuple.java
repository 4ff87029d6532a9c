package dev.sievesync.job.engine.postgres.wal;

import dev.sievesync.udf.row.RowBuilder;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.HexFormat;

/**
 * Where the values of one row lie in a pgoutput message: its TupleData. One instance serves message
 * after message.
 */
final class WalTuple {
  private static final byte TEXT = 't';
  private static final byte NULL = 'n';
  private static final byte UNTOUCHED = 'u';
  private static final int MOST_COLUMNS = 1_664;
  private static final int HEX_PREFIX = "\\x".length();
  private static final VarHandle LENGTH =
      MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.BIG_ENDIAN);

  private final byte[] kinds = new byte[MOST_COLUMNS];
  private final int[] starts = new int[MOST_COLUMNS];
  private final int[] ends = new int[MOST_COLUMNS];
  private int width;

  /** Takes in the tuple at the message's position, and moves past it. */
  @SuppressWarnings("ByteBufferBackingArray") // As in addText.
  void read(ByteBuffer message) {
    width = message.getShort();
    byte[] bytes = message.array();
    int at = message.arrayOffset() + message.position();
    for (int i = 0; i < width; i++) {
      kinds[i] = bytes[at++];
      if (kinds[i] == TEXT) {
        starts[i] = at + Integer.BYTES;
        ends[i] = starts[i] + (int) LENGTH.get(bytes, at);
        at = ends[i];
      } else if (kinds[i] != NULL && kinds[i] != UNTOUCHED) {
        throw new IllegalStateException("pgoutput sent a value of the kind " + (char) kinds[i]);
      }
    }
    message.position(at - message.arrayOffset());
  }

  /** For a message that lacks this tuple. */
  void clear() {
    width = 0;
  }

  boolean hasValue(int place) {
    return place < width && kinds[place] == TEXT;
  }

  /** Whether it is a TOAST value that an update did not touch, and so left out. */
  boolean isUntouched(int place) {
    return place < width && kinds[place] == UNTOUCHED;
  }

  @SuppressWarnings("ByteBufferBackingArray") // The starts and ends include the array's offset.
  void addText(ByteBuffer message, int place, RowBuilder row) {
    row.add(message.array(), starts[place], ends[place]);
  }

  /** The session prints a bytea in hexadecimal. */
  @SuppressWarnings("ByteBufferBackingArray") // As in addText.
  void addBinary(ByteBuffer message, int place, RowBuilder row) {
    byte[] bytes = message.array();
    row.reserve((ends[place] - starts[place]) / 2);
    for (int i = starts[place] + HEX_PREFIX, end = ends[place]; i < end; i += 2) {
      row.append(
          (byte) ((HexFormat.fromHexDigit(bytes[i]) << 4) | HexFormat.fromHexDigit(bytes[i + 1])));
    }
    row.endValue();
  }
}
