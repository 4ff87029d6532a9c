package dev.sievesync.job.engine.sqlserver;

import dev.sievesync.job.engine.destination.RowWriter;
import dev.sievesync.job.engine.jdbc.Database;
import dev.sievesync.job.engine.jdbc.Sql;
import dev.sievesync.udf.row.Column;
import dev.sievesync.udf.row.Row;
import dev.sievesync.udf.row.TableName;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.SQLTransactionRollbackException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.function.IntFunction;

/** Writes rows in batches of statements, each with one row or with a fixed number of them. */
final class SqlServerWriter implements RowWriter {
  private interface Undo extends AutoCloseable {
    @Override
    void close() throws SQLException;
  }

  private final Database database;
  private final Connection connection;
  private final int rowsPerStatement;
  private final Map<TableName, SqlServerTarget> targets = new HashMap<>();

  SqlServerWriter(Database database, Connection connection, int rowsPerStatement) {
    this.database = database;
    this.connection = connection;
    this.rowsPerStatement = rowsPerStatement;
  }

  @Override
  public void insert(TableName table, List<Column> columns, List<Row> rows) throws SQLException {
    write(table, columns, rows, SqlServerStatements::insert);
  }

  @Override
  public void upsert(TableName table, List<Column> columns, List<String> key, List<Row> rows)
      throws SQLException {
    write(table, columns, rows, (statements, count) -> statements.upsert(key, count));
  }

  @Override
  public void insertIfAbsent(
      TableName table, List<Column> columns, List<String> key, List<Row> rows) throws SQLException {
    try {
      write(table, columns, rows, (statements, count) -> statements.insertIfAbsent(key, count));
    } catch (SQLException e) {
      if (SqlServerErrors.isDuplicate(e)) {
        throw new SQLTransactionRollbackException(
            table + ": another session inserted the same key just then", "40001", e);
      }
      throw e;
    }
  }

  /**
   * The rows that fill no statement go one by one, so that the server compiles two statements at
   * most.
   */
  private void write(
      TableName table,
      List<Column> columns,
      List<Row> rows,
      BiFunction<SqlServerStatements, Integer, String> choice)
      throws SQLException {
    SqlServerTarget target = targets.get(table);
    if (target == null) {
      target = SqlServerTarget.of(connection, database.qualify(table));
      targets.put(table, target);
    }
    SqlServerStatements statements = new SqlServerStatements(database, table, target, columns);
    IntFunction<String> statement = count -> choice.apply(statements, count);
    int filling = rows.size() - rows.size() % rowsPerStatement;
    try (Undo unused = target.hasIdentityAmong(columns) ? allowIdentity(table) : () -> {}) {
      run(statement, rowsPerStatement, columns, rows.subList(0, filling));
      run(statement, 1, columns, rows.subList(filling, rows.size()));
    }
  }

  private void run(IntFunction<String> sql, int count, List<Column> columns, List<Row> rows)
      throws SQLException {
    if (rows.isEmpty()) {
      return;
    }
    try (PreparedStatement statement = connection.prepareStatement(sql.apply(count))) {
      int parameter = 0;
      for (Row row : rows) {
        for (int i = 0; i < columns.size(); i++) {
          database.bind(statement, ++parameter, columns.get(i).type().kind(), row.bytes(i));
        }
        if (parameter == count * columns.size()) {
          statement.addBatch();
          parameter = 0;
        }
      }
      statement.executeBatch();
    }
  }

  /** A session may give values to the identity column of one table at a time. */
  private Undo allowIdentity(TableName table) throws SQLException {
    String name = database.qualify(table);
    Sql.execute(connection, "SET IDENTITY_INSERT " + name + " ON");
    return () -> Sql.execute(connection, "SET IDENTITY_INSERT " + name + " OFF");
  }
}
