package dev.sievesync.job.engine.jdbc;

import static java.util.stream.Collectors.joining;

import dev.sievesync.udf.row.Column;
import dev.sievesync.udf.row.ColumnType;
import dev.sievesync.udf.row.Row;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** How an engine selects values so that they have exactly the same text form as in its log. */
public interface RowSelect {
  /** The select-list item for a column. */
  String expression(Column column);

  /** The value of the item at {@code index}, counted from 1. */
  byte @Nullable [] read(ResultSet row, int index, ColumnType type) throws SQLException;

  /** Prepares a query whose result is streamed. The connection must not be in auto-commit mode. */
  PreparedStatement prepareStreaming(Connection connection, String sql) throws SQLException;

  /** Tells a streamed result how many rows would now fit in memory, if it fetches several. */
  default void limitFetch(ResultSet rows, int count) throws SQLException {}

  default String selectList(List<Column> columns) {
    return columns.stream().map(this::expression).collect(joining(", "));
  }

  default Row readRow(ResultSet row, List<Column> columns) throws SQLException {
    byte[][] cells = new byte[columns.size()][];
    for (int i = 0; i < cells.length; i++) {
      byte[] value = read(row, i + 1, columns.get(i).type());
      if (value != null) {
        cells[i] = value;
      }
    }
    return new Row(cells);
  }
}
