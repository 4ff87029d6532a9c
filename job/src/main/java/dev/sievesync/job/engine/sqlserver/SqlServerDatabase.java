package dev.sievesync.job.engine.sqlserver;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sievesync.job.config.Endpoint;
import dev.sievesync.job.engine.jdbc.Database;
import dev.sievesync.job.engine.jdbc.Sql;
import dev.sievesync.udf.row.Kind;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Types;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** Connections to one SQL Server database, and how names and values are written for it. */
class SqlServerDatabase implements Database {
  private static final long serialVersionUID = 1L;

  /** Of a request's 2,100, the driver takes a few for the statement itself. */
  private static final int MOST_PARAMETERS = 2_090;

  /**
   * Whatever the server's defaults: nothing is cut short, rows are counted, and a duplicate fails
   * only its statement.
   */
  private static final String SESSION =
      "SET ANSI_NULLS, ANSI_PADDING, ANSI_WARNINGS, ARITHABORT, CONCAT_NULL_YIELDS_NULL,"
          + " QUOTED_IDENTIFIER ON; SET NOCOUNT, NUMERIC_ROUNDABORT, XACT_ABORT OFF; SET"
          + " TRANSACTION ISOLATION LEVEL READ COMMITTED";

  private final Endpoint endpoint;
  private final String name;

  SqlServerDatabase(Endpoint endpoint, String name) {
    this.endpoint = endpoint;
    this.name = name;
  }

  @Override
  public String name() {
    return name;
  }

  @Override
  public Endpoint endpoint() {
    return endpoint;
  }

  @Override
  public Connection connect() throws SQLException {
    return SqlServerUrl.of(endpoint).connect(name, SESSION);
  }

  @Override
  public Duration silenceLimit() {
    return SqlServerUrl.of(endpoint).silenceLimit();
  }

  @Override
  public Connection limitWaits(Connection connection) throws SQLException {
    return Sql.setUp(connection, "SET LOCK_TIMEOUT " + silenceLimit().toMillis() / 2);
  }

  /**
   * SQL Server has no limit for idle sessions or transactions. Its TCP keep-alive ends those that
   * were cut.
   */
  @Override
  public Connection limitIdling(Connection connection) {
    return connection;
  }

  @Override
  public SqlServerCatalog catalog(Connection connection) {
    return new SqlServerCatalog(connection, this);
  }

  @Override
  public int mostParameters() {
    return MOST_PARAMETERS;
  }

  @Override
  public String quote(String identifier) {
    return quoted(identifier);
  }

  static String quoted(String identifier) {
    return '[' + identifier.replace("]", "]]") + ']';
  }

  /** For DDL, which takes no parameters. */
  static String literal(String text) {
    return "N'" + text.replace("'", "''") + "'";
  }

  /**
   * Text is read as the type of the column that it meets. Typed decimals would be rounded to a
   * common scale where one statement has several rows. A NULL needs the type that its column's
   * values have there.
   */
  @Override
  public void bind(PreparedStatement statement, int parameter, Kind kind, byte @Nullable [] value)
      throws SQLException {
    if (kind == Kind.BINARY) {
      statement.setBytes(parameter, value);
      return;
    }
    boolean floating = kind == Kind.FLOAT || kind == Kind.DOUBLE;
    if (value == null) {
      statement.setNull(parameter, floating ? Types.DOUBLE : Types.NVARCHAR);
      return;
    }
    String text = new String(value, UTF_8);
    switch (kind) {
      case FLOAT -> statement.setDouble(parameter, Float.parseFloat(text));
      case DOUBLE -> statement.setDouble(parameter, Double.parseDouble(text));
      case BOOLEAN -> statement.setNString(parameter, text.equals("t") ? "1" : "0");
      case INSTANT -> statement.setNString(parameter, text.replaceFirst("[-+]\\d\\d$", "$0:00"));
      default -> statement.setNString(parameter, text);
    }
  }
}
