package dev.sievesync.udf.filter.compile;

import dev.sievesync.udf.row.Kind;
import java.io.Serializable;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.regex.Pattern;

/**
 * A date and time that keeps the order of values that java.time does not have: zero dates, the 30th
 * of February, infinity, and durations of many hours.
 *
 * @param day rises with the date, but not by one for each day
 */
public record Moment(long day, long micros) implements Comparable<Moment>, Serializable {
  private static final int MICRO_DIGITS = 6;
  private static final long MICROS_PER_SECOND = 1_000_000;

  /** The format of date literal that every source reads as {@link #ofDate} does. */
  private static final Pattern PLAIN_DATE =
      Pattern.compile("\\d{4}-\\d\\d-\\d\\d( \\d\\d:\\d\\d:\\d\\d(\\.\\d{1,6})?)?");

  public static boolean isPlainDate(String literal) {
    return PLAIN_DATE.matcher(literal).matches();
  }

  public static Moment of(LocalDateTime time) {
    return new Moment(
        day(time.getYear(), time.getMonthValue(), time.getDayOfMonth()),
        time.toLocalTime().toNanoOfDay() / 1_000);
  }

  /** Reads a {@link Kind#DATE} or {@link Kind#DATETIME}, or a {@link Kind#INSTANT} into UTC. */
  public static Moment ofDate(String text) {
    if (text.endsWith("infinity")) {
      return new Moment(text.startsWith("-") ? Long.MIN_VALUE : Long.MAX_VALUE, 0);
    }
    boolean beforeChrist = text.endsWith(" BC");
    int end = text.length() - (beforeChrist ? 3 : 0);
    int dash = text.indexOf('-');
    int written = Integer.parseInt(text, 0, dash, 10);
    int year = beforeChrist ? 1 - written : written;
    int month = twoDigits(text, dash + 1);
    int day = twoDigits(text, dash + 4);
    int timeStart = dash + 7;
    if (timeStart >= end) {
      return new Moment(day(year, month, day), 0);
    }
    int sign = Math.max(text.indexOf('+', timeStart), text.indexOf('-', timeStart));
    long micros = micros(text, timeStart, sign < 0 ? end : sign);
    if (sign < 0 || (end - sign == 3 && twoDigits(text, sign + 1) == 0)) {
      return new Moment(day(year, month, day), micros);
    }
    return of(
        LocalDateTime.of(year, month, day, 0, 0)
            .plusNanos(micros * 1_000)
            .minusSeconds(ZoneOffset.of(text.substring(sign, end)).getTotalSeconds()));
  }

  /** Reads a {@link Kind#TIME} or {@link Kind#DURATION}. */
  static Moment ofTime(String text) {
    return new Moment(
        0, text.startsWith("-") ? -micros(text, 1, text.length()) : micros(text, 0, text.length()));
  }

  Moment startOfDay() {
    return new Moment(day, 0);
  }

  private static long day(int year, int month, int day) {
    return (year * 13L + month) * 32 + day;
  }

  private static long micros(String text, int start, int end) {
    int colon = text.indexOf(':', start);
    long seconds =
        Long.parseLong(text, start, colon, 10) * 3600
            + twoDigits(text, colon + 1) * 60L
            + twoDigits(text, colon + 4);
    int fractionStart = colon + 7;
    long fraction = 0;
    for (int i = fractionStart; i < fractionStart + MICRO_DIGITS; i++) {
      fraction = fraction * 10 + (i < end ? text.charAt(i) - '0' : 0);
    }
    return seconds * MICROS_PER_SECOND + fraction;
  }

  private static int twoDigits(String text, int start) {
    return (text.charAt(start) - '0') * 10 + text.charAt(start + 1) - '0';
  }

  @Override
  public int compareTo(Moment other) {
    return day == other.day ? Long.compare(micros, other.micros) : Long.compare(day, other.day);
  }
}
