package dev.sievesync.job.engine.destination;

import dev.sievesync.job.engine.jdbc.Database;
import dev.sievesync.job.engine.jdbc.RowBatch;
import dev.sievesync.udf.row.Column;
import dev.sievesync.udf.row.Row;
import dev.sievesync.udf.row.TableName;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.apache.flink.connector.jdbc.core.database.dialect.JdbcDialect;

/**
 * Writes with the statements of one of Flink's dialects.
 *
 * @param dialects each with {@code ?} parameters, and aimed at the given table
 * @param onConflictKeep given a key column, what makes an INSERT leave alone a row with the same
 *     key
 */
public record DialectWriter(
    Database database,
    Connection connection,
    Function<TableName, JdbcDialect> dialects,
    UnaryOperator<String> onConflictKeep)
    implements RowWriter {
  @Override
  public void insert(TableName table, List<Column> columns, List<Row> rows) throws SQLException {
    RowBatch.run(database, connection, insertInto(table, columns), columns, rows);
  }

  @Override
  public void upsert(TableName table, List<Column> columns, List<String> key, List<Row> rows)
      throws SQLException {
    String upsert =
        dialects
            .apply(table)
            .getUpsertStatement(table.name(), names(columns), key.toArray(String[]::new))
            .orElseThrow();
    RowBatch.run(database, connection, upsert, columns, rows);
  }

  @Override
  public void insertIfAbsent(
      TableName table, List<Column> columns, List<String> key, List<Row> rows) throws SQLException {
    RowBatch.run(
        database,
        connection,
        insertInto(table, columns) + onConflictKeep.apply(key.get(0)),
        columns,
        rows);
  }

  private String insertInto(TableName table, List<Column> columns) {
    return dialects.apply(table).getInsertIntoStatement(table.name(), names(columns));
  }

  private static String[] names(List<Column> columns) {
    return columns.stream().map(Column::name).toArray(String[]::new);
  }
}
