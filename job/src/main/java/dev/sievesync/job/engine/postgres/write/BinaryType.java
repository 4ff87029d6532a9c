package dev.sievesync.job.engine.postgres.write;

import dev.sievesync.udf.row.Kind;
import java.nio.ByteBuffer;
import java.time.LocalDate;
import java.time.Month;
import java.time.Year;
import java.util.HexFormat;
import java.util.Optional;
import org.postgresql.core.Oid;

/**
 * A type whose binary form is quicker to make than its text is for the server to parse. Each takes
 * only the usual spelling of a valid value, and leaves any other for the server to judge. The
 * server rounds a binary value and checks its length just as it does with text.
 */
enum BinaryType {
  VERBATIM,
  JSONB,
  BOOL,
  INT2,
  INT4,
  INT8,
  NUMERIC,
  DATE,
  TIMESTAMP,
  TIMESTAMPTZ,
  UUID;

  /** No value is longer than its text by more. */
  static final int MOST_GROWTH = 12;

  private static final int NO_DIGITS = -1;
  private static final int NO_DAY = Integer.MIN_VALUE;
  private static final long DAY_ZERO = LocalDate.of(2000, 1, 1).toEpochDay();
  private static final int DATE_LENGTH = "2000-01-01".length();
  private static final int SECONDS_END = "2000-01-01 00:00:00".length();
  private static final int MICRO_DIGITS = 6;
  private static final int LONGEST_NUMERIC = 1_000;
  private static final short NUMERIC_NEGATIVE = 0x4000;
  private static final byte JSONB_VERSION = 1;

  /** For values of this kind, in a column of this type. */
  static Optional<BinaryType> of(Kind kind, int oid) {
    if (kind == Kind.BINARY) {
      return oid == Oid.BYTEA ? Optional.of(VERBATIM) : Optional.empty();
    }
    return Optional.ofNullable(
        switch (oid) {
          case Oid.TEXT, Oid.VARCHAR, Oid.BPCHAR, Oid.JSON -> VERBATIM;
          case Oid.JSONB -> JSONB;
          case Oid.BOOL -> BOOL;
          case Oid.INT2 -> INT2;
          case Oid.INT4 -> INT4;
          case Oid.INT8 -> INT8;
          case Oid.NUMERIC -> NUMERIC;
          case Oid.DATE -> DATE;
          case Oid.TIMESTAMP -> TIMESTAMP;
          case Oid.TIMESTAMPTZ -> TIMESTAMPTZ;
          case Oid.UUID -> UUID;
          default -> null;
        });
  }

  /** Returns false if it does not take the value. Then what it has written is of no use. */
  boolean write(byte[] text, int from, int to, ByteBuffer out) {
    return switch (this) {
      case VERBATIM -> verbatim(text, from, to, out);
      case JSONB -> verbatim(text, from, to, out.put(JSONB_VERSION));
      case BOOL -> bool(text, from, to, out);
      case INT2, INT4, INT8 -> integer(text, from, to, out);
      case NUMERIC -> numeric(text, from, to, out);
      case DATE -> to - from == DATE_LENGTH && date(text, from, out);
      case TIMESTAMP -> timestamp(text, from, to, out);
      case TIMESTAMPTZ ->
          to - from > SECONDS_END
              && text[to - 3] == '+'
              && digits(text, to - 2, to) == 0
              && timestamp(text, from, to - 3, out);
      case UUID -> uuid(text, from, to, out);
    };
  }

  private static boolean verbatim(byte[] text, int from, int to, ByteBuffer out) {
    out.put(text, from, to - from);
    return true;
  }

  private static boolean bool(byte[] text, int from, int to, ByteBuffer out) {
    if (to - from != 1) {
      return false;
    }
    out.put((byte) (text[from] == 't' ? 1 : 0));
    return text[from] == 't' || text[from] == 'f';
  }

  private boolean integer(byte[] text, int from, int to, ByteBuffer out) {
    int first = from < to && text[from] == '-' ? from + 1 : from;
    // Past the largest long, 19 digits overflow to a negative one, and 20 might not.
    long size = first == to || to - first > 19 ? NO_DIGITS : digits(text, first, to);
    long value = first == from ? size : -size;
    switch (this) {
      case INT2 -> out.putShort((short) value);
      case INT4 -> out.putInt((int) value);
      default -> out.putLong(value);
    }
    return size >= 0 && (this == INT8 || value == (this == INT4 ? (int) value : (short) value));
  }

  /** Its digits are in groups of four, counted from the point. The server strips zero groups. */
  private static boolean numeric(byte[] text, int from, int to, ByteBuffer out) {
    int first = from < to && text[from] == '-' ? from + 1 : from;
    int point = first;
    while (point < to && text[point] != '.') {
      point++;
    }
    if (point == first || to - first > LONGEST_NUMERIC) {
      return false;
    }
    int scale = Math.max(0, to - point - 1);
    int wholeGroups = (point - first + 3) / 4;
    int groups = wholeGroups + (scale + 3) / 4;
    out.putShort((short) groups)
        .putShort((short) (wholeGroups - 1))
        .putShort(first == from ? 0 : NUMERIC_NEGATIVE)
        .putShort((short) scale);
    for (int i = 0; i < groups; i++) {
      int start = point + 4 * (i - wholeGroups) + (i < wholeGroups ? 0 : 1);
      long group = padded(text, Math.max(first, start), to, start + 4);
      if (group < 0) {
        return false;
      }
      out.putShort((short) group);
    }
    return true;
  }

  private static boolean date(byte[] text, int from, ByteBuffer out) {
    int day = day(text, from);
    out.putInt(day);
    return day != NO_DAY;
  }

  private static boolean timestamp(byte[] text, int from, int to, ByteBuffer out) {
    int point = from + SECONDS_END;
    int end = point + 1 + MICRO_DIGITS;
    if (!(to == point || (to > point + 1 && to <= end && text[point] == '.'))
        || text[from + 10] != ' '
        || text[from + 13] != ':'
        || text[from + 16] != ':') {
      return false;
    }
    int day = day(text, from);
    long hour = digits(text, from + 11, from + 13);
    long minute = digits(text, from + 14, from + 16);
    long second = digits(text, from + 17, point);
    long micros = to == point ? 0 : padded(text, point + 1, to, end);
    out.putLong((((24L * day + hour) * 60 + minute) * 60 + second) * 1_000_000 + micros);
    return day != NO_DAY
        && (hour | minute | second | micros) >= 0
        && hour < 24
        && minute < 60
        && second < 60;
  }

  /** Days since the server's day zero. */
  private static int day(byte[] text, int from) {
    int year = (int) digits(text, from, from + 4);
    int month = (int) digits(text, from + 5, from + 7);
    int day = (int) digits(text, from + 8, from + DATE_LENGTH);
    return text[from + 4] == '-'
            && text[from + 7] == '-'
            && year >= 1
            && month >= 1
            && month <= 12
            && day >= 1
            && day <= Month.of(month).length(Year.isLeap(year))
        ? (int) (LocalDate.of(year, month, day).toEpochDay() - DAY_ZERO)
        : NO_DAY;
  }

  private static boolean uuid(byte[] text, int from, int to, ByteBuffer out) {
    if (to - from != 36) {
      return false;
    }
    for (int i = from; i < to; i += 2) {
      int place = i - from;
      if ((place == 8 || place == 13 || place == 18 || place == 23) && text[i++] != '-') {
        return false;
      }
      if (!HexFormat.isHexDigit(text[i]) || !HexFormat.isHexDigit(text[i + 1])) {
        return false;
      }
      out.put((byte) (HexFormat.fromHexDigit(text[i]) << 4 | HexFormat.fromHexDigit(text[i + 1])));
    }
    return true;
  }

  /** The {@link #digits} up to {@code end}, with zeros past the text's own end. */
  private static long padded(byte[] text, int from, int to, int end) {
    long value = digits(text, from, Math.min(to, end));
    for (int i = to; i < end; i++) {
      value *= 10;
    }
    return value;
  }

  /** Negative if there is anything else. */
  private static long digits(byte[] text, int from, int to) {
    long value = 0;
    for (int i = from; i < to; i++) {
      int digit = text[i] - '0';
      if (digit < 0 || digit > 9) {
        return NO_DIGITS;
      }
      value = 10 * value + digit;
    }
    return value;
  }
}
