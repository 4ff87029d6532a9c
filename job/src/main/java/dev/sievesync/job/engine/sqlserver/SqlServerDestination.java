package dev.sievesync.job.engine.sqlserver;

import static java.util.stream.Collectors.joining;

import dev.sievesync.job.config.Endpoint;
import dev.sievesync.job.engine.destination.BulkWriter;
import dev.sievesync.job.engine.destination.Constraints;
import dev.sievesync.job.engine.destination.DestinationDatabase;
import dev.sievesync.job.engine.destination.RowWriter;
import dev.sievesync.job.engine.destination.TableChanges;
import dev.sievesync.job.engine.destination.TableDesigner;
import dev.sievesync.job.engine.destination.ValueLimits;
import dev.sievesync.job.engine.jdbc.RowLock;
import dev.sievesync.job.engine.jdbc.RowSelect;
import dev.sievesync.job.engine.jdbc.Sql;
import dev.sievesync.udf.row.Column;
import dev.sievesync.udf.row.TableName;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Savepoint;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/** A SQL Server database as a destination. */
final class SqlServerDestination extends SqlServerDatabase implements DestinationDatabase {
  private static final long serialVersionUID = 1L;

  private static final String TRY_LOCK =
      "DECLARE @result int; EXEC @result = sys.sp_getapplock @Resource = ?, @LockMode ="
          + " 'Exclusive', @LockOwner = 'Session', @LockTimeout = 0; SELECT @result";
  private static final int LOCK_IS_TAKEN = -1;

  SqlServerDestination(Endpoint endpoint, String name) {
    super(endpoint, name);
  }

  @Override
  public Optional<Connection> connectIfExists() throws SQLException {
    try {
      return Optional.of(connect());
    } catch (SQLException e) {
      if (e.getErrorCode() != SqlServerErrors.CANNOT_OPEN_DATABASE) {
        throw e;
      }
      try (Connection server = connectToServer()) {
        if (Sql.exists(server, "SELECT 1 FROM sys.databases WHERE name = ?", name())) {
          throw e;
        }
      }
      return Optional.empty();
    }
  }

  @Override
  public Connection connectToServer() throws SQLException {
    return new SqlServerDatabase(endpoint(), "master").connect();
  }

  @Override
  public void createCatalog() throws SQLException {
    try (Connection connection = Sql.untimed(connectToServer())) {
      Sql.execute(
          connection,
          "CREATE DATABASE " + quote(name()),
          SqlServerChecks.readCommittedSnapshot(name()));
    }
  }

  @Override
  public TableDesigner designer(Connection connection) throws SQLException {
    return new SqlServerDesigner(connection, this);
  }

  @Override
  public TableChanges changes(TableDesigner designer, TableName table) {
    return new SqlServerChanges(this, designer, table);
  }

  @Override
  public String createTable(
      TableDesigner designer, TableName table, List<Column> columns, List<String> key) {
    return "IF OBJECT_ID(%s, 'U') IS NULL\nCREATE TABLE %s"
        .formatted(literal(qualify(table)), defineTable(designer, table, columns, key));
  }

  @Override
  public ValueLimits valueLimits() {
    return new SqlServerValueLimits();
  }

  /** Locks tell letter case apart, which the names of the job's schema may not. */
  @Override
  public boolean tryLock(Connection connection, String name) throws SQLException {
    int result = Integer.parseInt(Sql.string(connection, TRY_LOCK, name.toLowerCase(Locale.ROOT)));
    if (result < LOCK_IS_TAKEN) {
      throw new SQLException("sp_getapplock answered " + result + " for the lock " + name);
    }
    return result != LOCK_IS_TAKEN;
  }

  @Override
  public RowWriter rows(Connection connection) {
    return new SqlServerWriter(this, connection, 1);
  }

  @Override
  public BulkWriter bulk(Connection connection) {
    return new SqlServerBulk(this, connection);
  }

  @Override
  public boolean isConflict(SQLException failure) {
    return SqlServerErrors.isDuplicate(failure);
  }

  /** Foreign keys are not among them: a table that has one enabled is refused. */
  @Override
  public Constraints constraints(Connection connection, TableName table) throws SQLException {
    return new Constraints(
        SqlServerUniqueIndex.of(connection, qualify(table)).stream()
            .map(index -> index.exclusion(qualify(table)))
            .toList(),
        List.of());
  }

  @Override
  public Optional<String> ignoreForeignKeys(Connection connection) {
    throw new IllegalStateException("A session of SQL Server cannot turn foreign keys off");
  }

  @Override
  public RowSelect rowSelect() {
    return new SqlServerRowSelect();
  }

  /**
   * CONCAT takes 254 values, and + cuts its result at 8,000 bytes unless that starts as a large
   * type.
   */
  @Override
  public String fingerprint(List<Column> columns) {
    return digest(
        columns.stream()
            .map(
                column ->
                    "ISNULL(%s, 'null')"
                        .formatted(digest("CAST(" + quote(column.name()) + " AS varbinary(max))")))
            .collect(joining(" + ", "CAST('' AS varchar(max)) + ", "")));
  }

  private static String digest(String value) {
    return "CONVERT(varchar(64), HASHBYTES('SHA2_256', " + value + "), 2)";
  }

  @Override
  public String lockingSelect(String items, TableName table, String condition, RowLock lock) {
    return "SELECT %s FROM %s WITH (%s, ROWLOCK) WHERE %s"
        .formatted(
            items,
            qualify(table),
            lock == RowLock.SHARED ? "REPEATABLEREAD" : "UPDLOCK",
            condition);
  }

  @Override
  public String limit(String query, int rows) {
    return query + " OFFSET 0 ROWS FETCH FIRST " + rows + " ROWS ONLY";
  }

  @Override
  public String anyRow(TableName table) {
    return "SELECT TOP (1) 1 FROM " + qualify(table);
  }

  /**
   * SQL Server keeps savepoints to the end. But some errors roll the whole transaction back, and
   * the driver's return to a savepoint then does nothing and says nothing, so the caller must be
   * kept from going on.
   */
  @Override
  public void release(Connection connection, Savepoint savepoint) throws SQLException {
    if (Sql.string(connection, "SELECT @@TRANCOUNT").equals("0")) {
      throw new SQLException(
          "the server rolled the transaction back over a row that it or a trigger refused",
          "22000");
    }
  }
}
