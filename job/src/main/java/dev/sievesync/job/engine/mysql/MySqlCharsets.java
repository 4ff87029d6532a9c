package dev.sievesync.job.engine.mysql;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sievesync.udf.row.ColumnType;
import dev.sievesync.udf.row.Kind;
import dev.sievesync.udf.row.StoredText;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Reads and writes text without losing the bytes that Unicode cannot carry. Only the server knows
 * its conversion tables, so it is the one to say which values are {@link StoredText}.
 */
public final class MySqlCharsets {
  /** Only an enum or a set has it; other columns become binary strings. */
  public static final String BINARY = "binary";

  /**
   * The way back is tried from UTF-16, which unlike MariaDB's UTF-8 takes no lone surrogate. Oracle
   * MySQL converts such text to NULL, for which U+FFFD stands. A result past max_allowed_packet
   * becomes NULL with only a warning, so it is made a bare mark.
   */
  private static final String SELECT_ENCODED =
      "IF(%1$s IS NULL, NULL, IFNULL(IF("
          + "CAST(CONVERT(CONVERT(%1$s USING utf16) USING %2$s) AS BINARY) = CAST(%1$s AS BINARY),"
          + " CAST(CONVERT(%1$s USING utf8mb4) AS BINARY),"
          + " CONCAT(x'FF', LENGTH(%1$s), x'3A', CAST(%1$s AS BINARY),"
          + " IFNULL(CAST(CONVERT(%1$s USING utf8mb4) AS BINARY), x'EFBFBD'))), x'FF'))";

  private MySqlCharsets() {}

  /** The select-list item for {@code value}, an expression of that type. */
  public static String select(String value, ColumnType type) {
    return StoredText.mayOccurIn(type) && !type.charset().equals(BINARY)
        ? SELECT_ENCODED.formatted(value, MySqlDatabase.quoted(type.charset()))
        : value;
  }

  /** Converts a result of {@link #select} to the form that a row holds. */
  public static byte[] read(byte[] selected, ColumnType type) throws SQLException {
    if (type.charset().equals(BINARY)) {
      boolean isUtf8 = Arrays.equals(new String(selected, UTF_8).getBytes(UTF_8), selected);
      return isUtf8 ? selected : new StoredText(selected, "\uFFFD".getBytes(UTF_8)).encoded();
    }
    if (selected.length == 1 && StoredText.isEncoded(type.kind(), selected)) {
      throw new SQLException(
          "a %s value is too large for the server to convert. Raise its max_allowed_packet"
              .formatted(type.charset()));
    }
    return selected;
  }

  /**
   * An expression for a value in its column's character set, where {@code holder} is given what
   * {@link #parameter} returns.
   */
  public static String expression(ColumnType type, byte @Nullable [] value, String holder) {
    String text =
        value != null && StoredText.isEncoded(type.kind(), value)
            ? holder
            : "CONVERT(" + holder + " USING utf8mb4)";
    return StoredText.mayOccurIn(type)
        ? "CONVERT(%s USING %s)".formatted(text, MySqlDatabase.quoted(type.charset()))
        : text;
  }

  public static byte @Nullable [] parameter(Kind kind, byte @Nullable [] value) {
    return value == null ? null : asBytes(kind, value).orElse(value);
  }

  /** The bytes to send for text that a Java string would change. */
  public static Optional<byte[]> asBytes(Kind kind, byte[] value) {
    if (StoredText.isEncoded(kind, value)) {
      return Optional.of(StoredText.parse(value).bytes());
    }
    // MariaDB's UTF-8 lets half of a surrogate pair pass for a character.
    for (int i = 0; kind == Kind.TEXT && i + 1 < value.length; i++) {
      if (value[i] == (byte) 0xED && (value[i + 1] & 0xE0) == 0xA0) {
        return Optional.of(value);
      }
    }
    return Optional.empty();
  }
}
