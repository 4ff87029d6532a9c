package dev.sievesync.udf.row;

import static java.util.Objects.requireNonNullElse;

import java.io.Serializable;
import java.math.BigDecimal;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The rows whose value in one key column lies in a range. Only integers, dates and times have
 * bounds, as every server puts those in the same order.
 *
 * @param keyIndex the column's place in the source table's key, which DDL in place never changes
 * @param from inclusive, in the text form of a row; null for none
 * @param to exclusive; null for none
 */
public record Bounds(int keyIndex, Kind kind, @Nullable String from, @Nullable String to)
    implements Serializable {
  private static final Pattern MOMENT =
      Pattern.compile(
          "(\\d{4}-\\d\\d-\\d\\d)(?: (\\d\\d:\\d\\d:\\d\\d)(?:\\.(\\d{1,6}))?([-+][\\d:]+)?)?");
  private static final DateTimeFormatter SECONDS =
      DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm:ss", Locale.ROOT);

  /** Null unless the column is in the key, and both values are of a plain form. */
  public static @Nullable Bounds of(
      TableSchema table, String column, @Nullable String from, @Nullable String to) {
    int keyIndex = table.key().indexOf(column);
    if (keyIndex < 0) {
      return null;
    }
    Kind kind = table.column(column).orElseThrow().type().kind();
    String date = "[1-8]\\d{3}-\\d\\d-\\d\\d";
    String time = " \\d\\d:\\d\\d:\\d\\d(\\.\\d{1,6})?";
    String plain =
        switch (kind) {
          case INTEGER -> "-?\\d+";
          case DATE -> date;
          case DATETIME -> date + "(" + time + ")?";
          case INSTANT -> date + time + "[-+][\\d:]+";
          default -> "";
        };
    if (plain.isEmpty()
        || !Stream.of(from, to).allMatch(each -> each == null || each.matches(plain))) {
      return null;
    }
    return new Bounds(keyIndex, kind, written(kind, from), written(kind, to));
  }

  private static @Nullable String written(Kind kind, @Nullable String value) {
    return value == null || kind == Kind.INTEGER || kind == Kind.DATE
        ? value
        : sortable(value) + (kind == Kind.INSTANT ? "+00" : "");
  }

  public String columnOf(TableSchema table) {
    return table.key().get(keyIndex);
  }

  public Bounds startingAt(@Nullable String lower) {
    return new Bounds(keyIndex, kind, lower, to);
  }

  /** {@code value} is in the text form of a row. */
  public boolean contains(@Nullable String value) {
    return value != null
        && (from == null || compare(value, from) >= 0)
        && (to == null || compare(value, to) < 0);
  }

  private int compare(String value, String bound) {
    if (kind == Kind.INTEGER) {
      return new BigDecimal(value).compareTo(new BigDecimal(bound));
    }
    if (value.startsWith("-") || value.endsWith("BC")) {
      return -1;
    }
    // What is left is infinity, and the years of five digits.
    return MOMENT.matcher(value).matches() && !value.startsWith("9")
        ? sortable(value).compareTo(sortable(bound))
        : 1;
  }

  /** In UTC, with six decimals. Unlike java.time, text has a place for MySQL's zero dates. */
  private static String sortable(String value) {
    Matcher parts = MOMENT.matcher(value);
    if (!parts.matches()) {
      throw new IllegalArgumentException("Not a date or a time");
    }
    String seconds = parts.group(1) + " " + requireNonNullElse(parts.group(2), "00:00:00");
    if (parts.group(4) != null && !parts.group(4).equals("+00")) {
      seconds =
          LocalDateTime.parse(seconds, SECONDS)
              .minusSeconds(ZoneOffset.of(parts.group(4)).getTotalSeconds())
              .format(SECONDS);
    }
    return seconds + "." + (requireNonNullElse(parts.group(3), "") + "000000").substring(0, 6);
  }

  /** For the plan. */
  public String describe(String column) {
    return (from == null ? "" : from + " <= ")
        + "\""
        + column
        + "\""
        + (to == null ? "" : " < " + to);
  }
}
