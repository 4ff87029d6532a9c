package dev.sievesync.job.engine.destination;

import dev.sievesync.udf.row.Column;
import dev.sievesync.udf.row.Kind;
import dev.sievesync.udf.row.TableName;
import java.sql.SQLException;
import java.util.List;

/** A destination's sequences and auto-increments. */
public interface Counters {
  /** The columns of a new table, those that can count from the start declared so. */
  List<Column> declared(List<Column> columns, List<String> key);

  /** Those of the wished-for counters that one table of this engine can have. */
  default List<Column> possible(List<Column> columns) {
    return columns.stream()
        .filter(
            column ->
                column.counter()
                    && (column.type().kind() == Kind.INTEGER
                        || column.type().kind() == Kind.DECIMAL))
        .toList();
  }

  /** The names of a table's columns that count. */
  List<String> of(TableName table) throws SQLException;

  /** Makes an existing column count. */
  void add(TableName table, Column column) throws SQLException;

  /** What must run before a column that counts can be altered into one that cannot. */
  List<String> removal(TableName table, String column);

  /** Moves a counter past its column's values, and never back. */
  void advance(TableName table, String column) throws SQLException;
}
