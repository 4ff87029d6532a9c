package dev.sievesync.job.engine.mysql;

import static java.util.Objects.requireNonNullElse;

import dev.sievesync.job.engine.jdbc.Sql;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;

/**
 * A row of the server's process list.
 *
 * @param seconds how long it has been idle, or at its statement
 * @param statement its first 100 bytes, or empty
 */
public record MySqlSession(long id, String user, boolean idle, long seconds, String statement) {
  /**
   * The sessions that this login may see. On Oracle MySQL, any query of {@code
   * information_schema.PROCESSLIST} fails while one of them runs a statement that utf8mb3 cannot
   * hold, such as one with an emoji (https://github.com/mysql-net/MySqlConnector/issues/1603).
   */
  public static List<MySqlSession> list(Connection connection) throws SQLException {
    return Sql.list(
        connection,
        "SHOW PROCESSLIST",
        row ->
            new MySqlSession(
                row.getLong("Id"),
                requireNonNullElse(row.getString("User"), ""),
                "Sleep".equals(row.getString("Command")),
                row.getLong("Time"),
                requireNonNullElse(row.getString("Info"), "")));
  }
}
