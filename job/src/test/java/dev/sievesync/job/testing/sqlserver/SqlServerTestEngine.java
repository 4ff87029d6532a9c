package dev.sievesync.job.testing.sqlserver;

import static java.util.stream.Collectors.joining;

import dev.sievesync.job.demo.ThrowawayServer;
import dev.sievesync.job.engine.jdbc.Sql;
import dev.sievesync.job.testing.Capability;
import dev.sievesync.job.testing.DestinationOnlyTestEngine;
import dev.sievesync.job.testing.ExternalServer;
import java.math.BigDecimal;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Types;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.format.DateTimeFormatter;
import java.util.HexFormat;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;

/**
 * SQL Server as a destination: the server that the environment names, or else the {@link StandIn}.
 */
public final class SqlServerTestEngine extends DestinationOnlyTestEngine {
  private static final String VARIABLES = "SQLSERVER";

  private static ThrowawayServer standIn;

  private final boolean takesExternal;

  public SqlServerTestEngine() {
    this(true);
  }

  private SqlServerTestEngine(boolean takesExternal) {
    this.takesExternal = takesExternal;
  }

  /** Whatever the environment says. */
  public static SqlServerTestEngine standIn() {
    return new SqlServerTestEngine(false);
  }

  @Override
  public ThrowawayServer server(String role) throws Exception {
    return takesExternal && ExternalServer.isGiven(VARIABLES)
        ? ExternalServer.fromEnvironment(VARIABLES).orElseThrow()
        : sharedStandIn();
  }

  private static synchronized ThrowawayServer sharedStandIn() throws Exception {
    if (standIn == null) {
      standIn = new StandIn();
      try (Connection master = standIn.connect("master")) {
        Sql.execute(
            master,
            "CREATE DATABASE destination",
            "ALTER DATABASE destination SET READ_COMMITTED_SNAPSHOT ON");
      }
    }
    return standIn;
  }

  /** A session cannot ignore foreign keys. */
  @Override
  public Set<Capability> lacks() {
    return Set.of(Capability.FOREIGN_KEYS);
  }

  @Override
  public String catalog(String role) {
    return role;
  }

  @Override
  public List<String> session() {
    return List.of();
  }

  /** Only a user has a default schema. */
  @Override
  public String use(String namespace) {
    return "REVERT; IF USER_ID('%1$s') IS NULL CREATE USER %1$s WITHOUT LOGIN WITH DEFAULT_SCHEMA = %1$s; ALTER ROLE db_owner ADD MEMBER %1$s; EXECUTE AS USER = '%1$s'"
        .formatted(namespace);
  }

  @Override
  public String varchar(int characters) {
    return "nvarchar(" + 2 * characters + ")";
  }

  @Override
  public String renameColumn() {
    return "sp_rename";
  }

  @Override
  public String series(int count) {
    return IntStream.rangeClosed(1, count)
        .mapToObj(n -> "(" + n + ")")
        .collect(joining(", ", "(VALUES ", ") s(n)"));
  }

  @Override
  public String lockRows(String table, String condition) {
    return "SELECT * FROM " + table + " WITH (UPDLOCK, ROWLOCK) WHERE " + condition;
  }

  @Override
  public List<String> recordVersions(String table) {
    return List.of(
        "CREATE TABLE seen (place bigint IDENTITY PRIMARY KEY, id int, version int)",
        "CREATE TRIGGER see ON "
            + table
            + " AFTER INSERT, UPDATE AS INSERT INTO seen (id, version) SELECT id, version FROM"
            + " inserted");
  }

  /** The schema's user may not see other sessions. */
  @Override
  public String lockWaits() {
    return "DECLARE @user sysname = USER_NAME(); REVERT; SELECT CONCAT(session_id, ' ', start_time)"
        + " FROM sys.dm_exec_requests WHERE blocking_session_id > 0; EXECUTE AS USER ="
        + " @user";
  }

  @Override
  public String spell(ResultSet row, int column) throws SQLException {
    Object value = row.getObject(column);
    if (value == null) {
      return "<null>";
    }
    return switch (row.getMetaData().getColumnType(column)) {
      case Types.BINARY, Types.VARBINARY, Types.LONGVARBINARY ->
          HexFormat.of().formatHex((byte[]) value);
      case Types.DECIMAL, Types.NUMERIC -> ((BigDecimal) value).toPlainString();
      case Types.TIMESTAMP ->
          DateTimeFormatter.ISO_LOCAL_DATE_TIME
              .format(row.getObject(column, LocalDateTime.class))
              .replace('T', ' ');
      case Types.DATE -> row.getObject(column, LocalDate.class).toString();
      default -> value.toString();
    };
  }
}
