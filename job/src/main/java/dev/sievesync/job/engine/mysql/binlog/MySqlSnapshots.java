package dev.sievesync.job.engine.mysql.binlog;

import dev.sievesync.job.engine.jdbc.Failures;
import dev.sievesync.job.engine.jdbc.Sql;
import dev.sievesync.job.engine.mysql.MySqlDatabase;
import dev.sievesync.job.engine.mysql.MySqlSource;
import dev.sievesync.job.engine.source.LogPosition;
import dev.sievesync.job.engine.source.Snapshot;
import dev.sievesync.udf.row.TableName;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;

/** Opens transactions whose position in the binlog is known, and locks nothing to do so. */
public final class MySqlSnapshots {
  public static final String START = "START TRANSACTION WITH CONSISTENT SNAPSHOT";

  /** A try at a window takes a few round trips, but one by checksums reads the tables twice. */
  private static final int WINDOW_TRIES = 100;

  private static final int CHECKSUM_TRIES = 3;

  private MySqlSnapshots() {}

  public static Connection repeatable(Connection connection) throws SQLException {
    connection.setTransactionIsolation(Connection.TRANSACTION_REPEATABLE_READ);
    connection.setAutoCommit(false);
    return connection;
  }

  public static Snapshot begin(MySqlSource source, Connection connection, List<TableName> tables)
      throws SQLException, InterruptedException {
    repeatable(connection);
    return Snapshot.at(
        MySqlDatabase.isMariaDb(connection)
            ? beginOnMariaDb(connection, "")
            : beginOnMySql(source, connection, tables));
  }

  /** Takes a snapshot, and returns a position after which it sees nothing. */
  public static LogPosition beginBounded(MySqlSource source, Connection connection)
      throws SQLException {
    repeatable(connection);
    return MySqlDatabase.isMariaDb(connection)
        ? beginOnMariaDb(connection, "")
        : SnapshotWindow.begin(source, connection).to();
  }

  /** MariaDB tells where a snapshot is in the binlog. */
  static LogPosition beginOnMariaDb(Connection connection, String server) throws SQLException {
    Sql.execute(connection, START);
    List<String> status =
        Sql.list(connection, "SHOW STATUS LIKE 'binlog_snapshot_%'", row -> row.getString(2));
    return new LogPosition(server, status.get(0), Long.parseLong(status.get(1)));
  }

  private static LogPosition beginOnMySql(
      MySqlSource source, Connection connection, List<TableName> tables)
      throws SQLException, InterruptedException {
    for (int i = 0; i < CHECKSUM_TRIES; i++) {
      for (int j = 0; j < WINDOW_TRIES; j++) {
        SnapshotWindow window = SnapshotWindow.begin(source, connection);
        if (!window.mayChange(source, connection, tables)) {
          // A cascade or a statement in the window then counts as unseen, and leads to a new copy.
          return window.from();
        }
      }
      // Out of order, a snapshot need not match any one position in the binlog.
      if (InvisibleCommits.areOrdered(connection)) {
        Optional<LogPosition> position =
            new SnapshotChecksums(source, connection, tables).begin(connection);
        if (position.isPresent()) {
          return position.get();
        }
      }
    }
    throw Failures.retry(
        tables.get(0)
            + ": the table has no key and is written without a pause, so its copy could not be"
            + " matched with the binlog. Give it a key or a PrimaryKey, or pause its writers for a"
            + " moment.");
  }
}
