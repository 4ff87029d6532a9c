package dev.sievesync.job.engine.mysql;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sievesync.udf.row.Kind;
import java.time.LocalDateTime;
import java.time.ZoneOffset;

/** Spells numbers and times as MySQL prints them. It takes zero dates, as java.time does not. */
final class MySqlText {
  private static final int MICRO_DIGITS = 6;

  private MySqlText() {}

  static byte[] ofDouble(double value) {
    return Double.toString(value).getBytes(US_ASCII);
  }

  /** A row's value as the text that MySQL reads back exactly. */
  static String forWriting(Kind kind, byte[] value) {
    String text = new String(value, UTF_8);
    return switch (kind) {
      case BOOLEAN -> text.equals("t") ? "1" : "0";
      // The server reads a double first, and the shortest text of the largest float exceeds it.
      case FLOAT -> Double.toString(Float.parseFloat(text));
      case INSTANT -> text.replace("+00", "");
      default -> text;
    };
  }

  static byte[] ofDate(int year, int month, int day) {
    return bytes(date(year, month, day));
  }

  static byte[] ofDateTime(int year, int month, int day, int secondOfDay, int micros, int scale) {
    return bytes(time(date(year, month, day).append(' '), secondOfDay, micros, scale));
  }

  static byte[] ofDuration(boolean negative, int seconds, int micros, int scale) {
    return bytes(time(new StringBuilder(negative ? "-" : ""), seconds, micros, scale));
  }

  /** The epoch itself is out of a TIMESTAMP's range and stands for the zero date. */
  static byte[] ofInstant(long epochSecond, int micros, int scale) {
    LocalDateTime utc = LocalDateTime.ofEpochSecond(epochSecond, 0, ZoneOffset.UTC);
    StringBuilder date =
        epochSecond == 0 && micros == 0
            ? date(0, 0, 0)
            : date(utc.getYear(), utc.getMonthValue(), utc.getDayOfMonth());
    return bytes(
        time(date.append(' '), utc.toLocalTime().toSecondOfDay(), micros, scale).append("+00"));
  }

  private static StringBuilder date(int year, int month, int day) {
    StringBuilder text = new StringBuilder(32);
    pad(text, year, 4).append('-');
    pad(text, month, 2).append('-');
    return pad(text, day, 2);
  }

  private static StringBuilder time(StringBuilder text, int seconds, int micros, int scale) {
    pad(text, seconds / 3600, 2).append(':');
    pad(text, seconds / 60 % 60, 2).append(':');
    pad(text, seconds % 60, 2);
    if (scale > 0) {
      pad(text.append('.'), micros, MICRO_DIGITS).setLength(text.length() - MICRO_DIGITS + scale);
    }
    return text;
  }

  private static StringBuilder pad(StringBuilder text, int value, int digits) {
    int bound = 10;
    for (int i = 1; i < digits; i++, bound *= 10) {
      if (value < bound) {
        text.append('0');
      }
    }
    return text.append(value);
  }

  private static byte[] bytes(StringBuilder text) {
    return text.toString().getBytes(US_ASCII);
  }
}
