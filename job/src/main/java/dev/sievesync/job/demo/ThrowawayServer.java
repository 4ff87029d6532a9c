package dev.sievesync.job.demo;

import dev.sievesync.job.engine.jdbc.Sql;
import java.io.IOException;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;

/** A throwaway server that speaks SQL. */
public abstract class ThrowawayServer extends ThrowawayProcess {
  protected ThrowawayServer(String name) throws IOException {
    super(name);
  }

  /** The JDBC URL, which names {@code database} where the engine needs one. */
  public abstract String url(String database);

  public abstract String user();

  /** A plain session of the administrator, with the driver's defaults. */
  public Connection connect(String database) throws SQLException {
    return DriverManager.getConnection(url(database), user(), password);
  }

  @Override
  protected void ping() throws IOException {
    try (Connection connection = connect("postgres")) {
      Sql.execute(connection, "SELECT 1");
    } catch (SQLException e) {
      throw new IOException(e);
    }
  }
}
