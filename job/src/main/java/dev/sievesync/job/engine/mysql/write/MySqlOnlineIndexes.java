package dev.sievesync.job.engine.mysql.write;

import dev.sievesync.job.engine.destination.OnlineIndexes;
import dev.sievesync.job.engine.jdbc.Sql;
import dev.sievesync.job.engine.mysql.MySqlSession;
import dev.sievesync.udf.row.TableName;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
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
    String login = Sql.string(connection, "SELECT USER()");
    String user = login.substring(0, login.lastIndexOf('@'));
    for (MySqlSession session : MySqlSession.list(connection)) {
      if (session.user().equals(user)
          && comments.stream().anyMatch(session.statement()::startsWith)) {
        try {
          Sql.execute(connection, "KILL QUERY " + session.id());
        } catch (SQLException e) {
          if (e.getErrorCode() != NO_SUCH_SESSION) {
            throw e;
          }
        }
      }
    }
  }
}
