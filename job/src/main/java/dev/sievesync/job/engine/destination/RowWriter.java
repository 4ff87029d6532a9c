package dev.sievesync.job.engine.destination;

import dev.sievesync.udf.row.Column;
import dev.sievesync.udf.row.Row;
import dev.sievesync.udf.row.TableName;
import java.sql.SQLException;
import java.util.List;

/**
 * An engine's plain way of writing rows, one statement for each, inside the open transaction.
 * Columns have the table's names, and the types of the values in the rows.
 */
public interface RowWriter {
  void insert(TableName table, List<Column> columns, List<Row> rows) throws SQLException;

  /** A row replaces the one that has its key, and no other. */
  void upsert(TableName table, List<Column> columns, List<String> key, List<Row> rows)
      throws SQLException;

  /** Leaves alone a row that has the same key. */
  void insertIfAbsent(TableName table, List<Column> columns, List<String> key, List<Row> rows)
      throws SQLException;
}
