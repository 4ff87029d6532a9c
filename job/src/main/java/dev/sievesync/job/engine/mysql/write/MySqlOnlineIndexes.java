package dev.sievesync.job.engine.mysql.write;

import dev.sievesync.job.engine.destination.OnlineIndexes;
import dev.sievesync.job.engine.jdbc.Sql;
import dev.sievesync.udf.row.TableName;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** InnoDB's online DDL, which cannot build a full-text or a spatial index. */
record MySqlOnlineIndexes(Connection connection, MySqlIndexDesigner designer)
    implements OnlineIndexes {
  private static final String ONLINE = ", LOCK=NONE";
  private static final int NO_SUCH_SESSION = 1094;

  @Override
  public String create(TableName table, String name, String definition) {
    return designer.create(table, name, definition) + ONLINE;
  }

  @Override
  public String drop(TableName table, String name) {
    return designer.drop(table, name) + ONLINE;
  }

  /** It locks the table for a moment at its start and end, and writes queue while it waits. */
  @Override
  public List<String> settings() {
    return List.of("SET lock_wait_timeout = 2");
  }

  @Override
  public void cancel(Set<String> comments) throws SQLException {
    Map<String, List<Long>> sessions =
        Sql.grouped(
            connection,
            "SELECT CONCAT(SUBSTRING_INDEX(INFO, '*/', 1), '*/'), ID FROM"
                + " information_schema.PROCESSLIST WHERE INFO LIKE '/*%' AND USER ="
                + " SUBSTRING_INDEX(USER(), '@', 1)",
            row -> row.getString(1),
            row -> row.getLong(2));
    for (String comment : comments) {
      for (long session : sessions.getOrDefault(comment, List.of())) {
        try {
          Sql.execute(connection, "KILL QUERY " + session);
        } catch (SQLException e) {
          if (e.getErrorCode() != NO_SUCH_SESSION) {
            throw e;
          }
        }
      }
    }
  }
}
