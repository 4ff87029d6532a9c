package dev.sievesync.job.engine.sqlserver;

import java.sql.SQLException;
import java.util.Optional;
import java.util.regex.Pattern;

/** SQL Server's error numbers. Its driver has a standard state for only a few of them. */
final class SqlServerErrors {
  /** Also when the database exists, and is closed to the user or still recovering. */
  static final int CANNOT_OPEN_DATABASE = 4060;

  /** The driver's state for the rest: the location in the server's code that raised the error. */
  private static final Pattern NO_STANDARD_STATE = Pattern.compile("S0\\d{3,5}");

  private SqlServerErrors() {}

  static boolean isDuplicate(SQLException failure) {
    return failure.getErrorCode() == 2601 || failure.getErrorCode() == 2627;
  }

  static Optional<String> standardState(SQLException failure) {
    if (!NO_STANDARD_STATE.matcher(String.valueOf(failure.getSQLState())).matches()) {
      return Optional.empty();
    }
    return Optional.ofNullable(
        switch (failure.getErrorCode()) {
          // An overflow, a failed conversion, or a value, key or row that is too long.
          case 206,
              220,
              232,
              241,
              242,
              244,
              245,
              248,
              257,
              511,
              529,
              1946,
              2628,
              8114,
              8115,
              8169 ->
              "22000";
          // Such an error can end the transaction, whose savepoints are then not found.
          case 3903, 6401 -> "22000";
          // Rows that repeat a new unique index's values.
          case 1505 -> "23000";
          case 18452, 18456, 18470, 18486, 18487, 18488 -> "28000";
          // A missing permission, or what forbids TRUNCATE: a view, replication, a foreign key or
          // history.
          case 229, 262, 1088, 3729, 4711, 4712, 13545 -> "42000";
          // Out of memory or locks.
          case 701, 802, 1204, 8645, 8651 -> "53200";
          case 1222 -> "55P03";
          // A killed session, or a server or database that is stopping, starting, busy or failing
          // over. While it does, Azure SQL takes no writes (3906).
          case 596,
              922,
              976,
              983,
              3906,
              CANNOT_OPEN_DATABASE,
              6005,
              10928,
              10929,
              17809,
              18401,
              40143,
              40197,
              40501,
              40613,
              49918,
              49919,
              49920 ->
              "57P03";
          default -> null;
        });
  }
}
