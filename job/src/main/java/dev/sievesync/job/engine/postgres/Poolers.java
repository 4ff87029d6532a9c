package dev.sievesync.job.engine.postgres;

import dev.sievesync.job.config.Endpoint;
import dev.sievesync.job.engine.jdbc.Sql;
import dev.sievesync.udf.problem.BadInputException;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.flink.util.IOUtils;
import org.postgresql.PGConnection;

/**
 * Notices a connection pooler that lends a session out for one transaction at a time. The job's
 * settings and its lock would stay on that session for other clients, and be missing from its own.
 */
public final class Poolers {
  /** The proxied logins that have shown a session of their own, which costs a second connection. */
  private static final Set<String> TRUSTED = ConcurrentHashMap.newKeySet();

  private Poolers() {}

  /** Whether a proxy or pooler answers the login instead of the server itself. */
  public static boolean isProxied(Connection connection) throws SQLException {
    return backend(connection) != connection.unwrap(PGConnection.class).getBackendPID();
  }

  /**
   * Logs in and sets nothing. Throws {@link BadInputException} if the session is shared.
   *
   * @param name tells this login from others
   */
  static Connection requireOwnSession(Endpoint endpoint, String name, Sql.Work<Connection> login)
      throws SQLException {
    Connection connection = login.run();
    try {
      if (!TRUSTED.contains(name) && isProxied(connection)) {
        if (sharesSessions(connection, login)) {
          throw new BadInputException(
              endpoint
                  + ": the URL leads to a connection pooler, such as PgBouncer, in transaction or"
                  + " statement mode. The job's settings and its lock would stay on sessions that"
                  + " other clients use. Name the server itself in the URL.");
        }
        TRUSTED.add(name);
      }
      return connection;
    } catch (SQLException | RuntimeException e) {
      IOUtils.closeQuietly(connection);
      throw e;
    }
  }

  /**
   * A pool that lends the session which came back last gives both clients the same one. A pool that
   * takes turns, or is busy, gives one client several.
   */
  private static boolean sharesSessions(Connection first, Sql.Work<Connection> login)
      throws SQLException {
    try (Connection second = login.run()) {
      int own = backend(first);
      if (backend(first) != own) {
        return true;
      }
      int other = backend(second);
      return other == own || backend(second) != other || backend(first) != own;
    }
  }

  /** A prepared statement could stay on the session too. */
  private static int backend(Connection connection) throws SQLException {
    try (Statement statement = connection.createStatement();
        ResultSet row = statement.executeQuery("SELECT pg_backend_pid()")) {
      row.next();
      return row.getInt(1);
    }
  }
}
