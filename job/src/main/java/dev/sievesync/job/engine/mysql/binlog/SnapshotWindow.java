package dev.sievesync.job.engine.mysql.binlog;

import dev.sievesync.job.engine.jdbc.Sql;
import dev.sievesync.job.engine.mysql.MySqlSource;
import dev.sievesync.job.engine.source.LogPosition;
import dev.sievesync.udf.row.TableName;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * The stretch of Oracle MySQL's binlog in which a snapshot was taken. The snapshot sees every
 * commit before {@code from} and none after {@code to}. The server does not tell which of the rest
 * it sees.
 */
public record SnapshotWindow(LogPosition from, LogPosition to) {
  /** Takes a snapshot on a connection at REPEATABLE READ, in place of any that it has. */
  public static SnapshotWindow begin(MySqlSource source, Connection connection)
      throws SQLException {
    LogPosition from = Binlog.endOffset(connection);
    InvisibleCommits.await(source, connection, from, notice -> {});
    Sql.execute(connection, MySqlSnapshots.START);
    return new SnapshotWindow(from, Binlog.endOffset(connection));
  }

  /** Whether a commit in the window may have logged rows of these tables. */
  boolean mayChange(MySqlSource source, Connection connection, List<TableName> tables)
      throws SQLException {
    List<String> names =
        tables.stream().map(table -> ascii(table.namespace() + "." + table.name())).toList();
    AtomicBoolean changes = new AtomicBoolean();
    BinlogListing.visitBetween(
        source,
        connection,
        from,
        to,
        (file, entry) -> {
          // An XA transaction's rows were logged earlier, when it was prepared.
          if (entry.info().startsWith("XA COMMIT")
              || (entry.type().equals("Table_map")
                  && names.stream()
                      .anyMatch(name -> ascii(entry.info()).contains("(" + name + ")")))) {
            changes.set(true);
          }
        });
    return changes.get();
  }

  /** Drops non-ASCII characters, which the listing may garble. A false match only costs a retry. */
  private static String ascii(String text) {
    return text.replaceAll("[^\\p{ASCII}]|\\?", "").toLowerCase(Locale.ROOT);
  }
}
