package dev.sievesync.job.engine.mysql;

import static java.util.Objects.requireNonNullElse;

import dev.sievesync.udf.row.Bounds;
import dev.sievesync.udf.row.Partition;
import dev.sievesync.udf.row.TableSchema;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Works out the bounds of partitions by RANGE of a column, or of its YEAR or TO_DAYS. */
final class MySqlPartitions {
  static final String ITEMS =
      "PARTITION_NAME, PARTITION_METHOD, PARTITION_EXPRESSION, PARTITION_DESCRIPTION, TABLE_NAME";

  /** Oracle MySQL keeps the quotes of the session that made the table. */
  private static final Pattern EXPRESSION =
      Pattern.compile("(?i)(?:(year|to_days)\\()?[`\"]([^`\"]+)[`\"]\\)?");

  /** What TO_DAYS gives for 1970-01-01. */
  private static final long EPOCH_DAYS = 719_528;

  /** A row of information_schema.PARTITIONS. */
  record Listed(String name, String method, String expression, String limit) {
    static Listed of(ResultSet row) throws SQLException {
      return new Listed(text(row, 1), text(row, 2), text(row, 3), text(row, 4).replace("'", ""));
    }

    private static String text(ResultSet row, int column) throws SQLException {
      return requireNonNullElse(row.getString(column), "");
    }
  }

  private MySqlPartitions() {}

  /** {@code rows} are in the order of the partitions, with one for each subpartition. */
  static List<Partition> of(TableSchema table, List<Listed> rows) {
    List<Partition> partitions = new ArrayList<>();
    String lower = null;
    for (Listed row :
        rows.stream().filter(each -> each.method.startsWith("RANGE")).distinct().toList()) {
      partitions.add(
          new Partition(row.name.toLowerCase(Locale.ROOT), "", bounds(table, row, lower)));
      lower = row.limit;
    }
    return partitions;
  }

  /** The bounds also take in the dates that do not exist, such as 2024-00-00 and 2024-02-31. */
  private static @Nullable Bounds bounds(TableSchema table, Listed row, @Nullable String lower) {
    Matcher expression = EXPRESSION.matcher(row.expression);
    if (!expression.matches()) {
      return null;
    }
    String column = expression.group(2);
    String upper = row.limit.equals("MAXVALUE") ? null : row.limit;
    if (expression.group(1) == null) {
      return Bounds.of(table, column, lower, upper);
    }
    if (!Stream.of(lower, upper).allMatch(each -> each == null || each.matches("\\d{1,7}"))) {
      return null;
    }
    if (expression.group(1).equalsIgnoreCase("year")) {
      return Bounds.of(
          table,
          column,
          lower == null ? null : (Integer.parseInt(lower) - 1) + "-12-31",
          upper == null ? null : upper + "-01-01");
    }
    // TO_DAYS is NULL for a zero month or day of any year, and NULL goes to the first partition.
    if (lower == null) {
      return null;
    }
    LocalDate first = day(lower);
    LocalDate from = first.getDayOfMonth() <= 3 ? first.withDayOfMonth(1).minusDays(1) : first;
    return Bounds.of(
        table,
        column,
        from.getYear() < 1000 ? null : from.toString(),
        upper == null ? null : day(upper).toString());
  }

  private static LocalDate day(String number) {
    return LocalDate.ofEpochDay(Long.parseLong(number) - EPOCH_DAYS);
  }
}
