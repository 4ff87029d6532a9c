package dev.sievesync.job.engine.destination;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.sievesync.job.engine.jdbc.Database;
import dev.sievesync.udf.objects.Route;
import dev.sievesync.udf.row.ColumnType;
import java.sql.SQLException;
import java.time.YearMonth;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Tells without asking the destination which values its columns cannot hold. */
public interface ValueLimits {
  /** Judges the values of one column. */
  interface Limit {
    /** Why a value, in the text form of a {@link Row}, does not fit; null if it does. */
    @Nullable String objection(byte[] value);

    /** A value that fits, as it is to be written. */
    default byte[] converted(byte[] value) {
      return value;
    }
  }

  /** Empty if a column of type {@code to} holds every value of the source's type {@code from}. */
  Optional<Limit> of(Database origin, ColumnType from, ColumnType to);

  /**
   * The same, with what a change of character set adds.
   *
   * @param index the column's index in the route's layout
   */
  default Optional<Limit> of(Database origin, Route route, int index, ColumnType to) {
    ColumnType from = route.layout().get(index).type();
    Optional<Limit> own = of(origin, from, to);
    return TextConversion.isNeeded(from, to)
        ? Optional.of(
            new TextConversion(
                from, route.key().contains(index) || route.sourceKey().contains(index), own))
        : own;
  }

  /** What to do about a row that the destination refused, where another column type is no help. */
  default Optional<String> remedy(SQLException refusal) {
    return Optional.empty();
  }

  /** The limit that leaves out zero and impossible dates, of values with a year of four digits. */
  static @Nullable String calendarDate(byte[] value) {
    int year = twoDigits(value, 0) * 100 + twoDigits(value, 2);
    int month = twoDigits(value, 5);
    boolean real =
        year > 0 && month > 0 && YearMonth.of(year, month).isValidDay(twoDigits(value, 8));
    return real ? null : "has no date " + new String(value, US_ASCII);
  }

  private static int twoDigits(byte[] digits, int at) {
    return (digits[at] - '0') * 10 + digits[at + 1] - '0';
  }
}
