package dev.sievesync.job.engine.postgres.wal;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sievesync.job.engine.postgres.UnreadableText;
import dev.sievesync.udf.row.Row;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.CharBuffer;
import java.nio.charset.CharsetDecoder;
import java.nio.charset.CoderResult;
import java.sql.SQLException;

/** Fails as the server would on text that is not UTF-8, which a SQL_ASCII database lets pass. */
final class Utf8Check {
  private static final VarHandle LONGS =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.nativeOrder());
  private static final long HIGH_BITS = 0x8080808080808080L;

  private final CharsetDecoder decoder = UTF_8.newDecoder();
  private final CharBuffer discarded = CharBuffer.allocate(1_024);

  /** {@code binary} says for each column whether it may hold any bytes. */
  void require(Row row, boolean[] binary) throws SQLException {
    byte[] bytes = row.packed();
    if (isAscii(bytes, row.start(0), bytes.length)) {
      return;
    }
    for (int column = 0; column < binary.length; column++) {
      int from = row.start(column);
      int to = row.end(column);
      if (!binary[column] && !isAscii(bytes, from, to) && !isUtf8(bytes, from, to)) {
        throw UnreadableText.notUtf8();
      }
    }
  }

  private static boolean isAscii(byte[] bytes, int from, int to) {
    long seen = 0;
    int at = from;
    for (; at <= to - Long.BYTES; at += Long.BYTES) {
      seen |= (long) LONGS.get(bytes, at);
    }
    for (; at < to; at++) {
      seen |= bytes[at];
    }
    return (seen & HIGH_BITS) == 0;
  }

  private boolean isUtf8(byte[] bytes, int from, int to) {
    ByteBuffer text = ByteBuffer.wrap(bytes, from, to - from);
    decoder.reset();
    CoderResult result;
    do {
      result = decoder.decode(text, discarded.clear(), true);
    } while (result.isOverflow());
    return !result.isError();
  }
}
