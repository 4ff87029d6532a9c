package dev.sievesync.job.engine.jdbc;

import dev.sievesync.udf.row.Column;
import dev.sievesync.udf.row.Row;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import org.apache.flink.connector.jdbc.internal.executor.JdbcBatchStatementExecutor;

/** Runs a statement once for each row, as one batch. */
public final class RowBatch {
  private RowBatch() {}

  /** The statement has one parameter for each of {@code columns}, the rows' first cells. */
  public static void run(
      Database database, Connection connection, String sql, List<Column> columns, List<Row> rows)
      throws SQLException {
    JdbcBatchStatementExecutor<Row> executor =
        JdbcBatchStatementExecutor.simple(
            sql,
            (statement, row) -> {
              for (int i = 0; i < columns.size(); i++) {
                database.bind(statement, i + 1, columns.get(i).type().kind(), row.bytes(i));
              }
            });
    executor.prepareStatements(connection);
    try {
      for (Row row : rows) {
        executor.addToBatch(row);
      }
      executor.executeBatch();
    } finally {
      executor.closeStatements();
    }
  }
}
