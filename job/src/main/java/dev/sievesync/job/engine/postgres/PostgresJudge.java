package dev.sievesync.job.engine.postgres;

import dev.sievesync.job.engine.Sql;
import dev.sievesync.udf.filter.SourceJudge;
import dev.sievesync.udf.row.Column;
import dev.sievesync.udf.row.ColumnType;
import dev.sievesync.udf.row.Kind;
import dev.sievesync.udf.row.Row;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Has PostgreSQL evaluate a condition over arrays of text, cast back to the columns' types. */
record PostgresJudge(
    PostgresDatabase database, List<String> settings, List<Column> columns, String sql)
    implements SourceJudge {

  @Override
  public List<Object> sessionKey() {
    return List.of(database.endpoint(), database.name(), settings);
  }

  @Override
  public Connection connect() throws SQLException {
    return Sql.setUp(database.connect(), settings.toArray(String[]::new));
  }

  @Override
  public List<Integer> passing(Connection session, List<Row> rows) throws SQLException {
    Object[] arrays = new Object[columns.size() + 1];
    arrays[0] = IntStream.range(0, rows.size()).toArray();
    for (int i = 0; i < columns.size(); i++) {
      @Nullable String[] values = new String[rows.size()];
      for (int row = 0; row < values.length; row++) {
        values[row] = text(rows.get(row), i);
      }
      arrays[i + 1] = values;
    }
    return Sql.list(session, query(), row -> row.getInt(1), arrays);
  }

  private @Nullable String text(Row row, int column) {
    byte[] value = row.bytes(column);
    return value != null && columns.get(column).type().kind() == Kind.BINARY
        ? "\\x" + HexFormat.of().formatHex(value)
        : row.text(column);
  }

  /** Outside the subquery a collation is implicit, as a column's is. OFFSET 0 keeps it whole. */
  private String query() {
    StringBuilder typed = new StringBuilder();
    StringBuilder names = new StringBuilder();
    for (int i = 0; i < columns.size(); i++) {
      ColumnType type = columns.get(i).type();
      typed
          .append(", c%s::%s".formatted(i, type.declaration()))
          .append(type.collation().isEmpty() ? "" : " COLLATE " + type.collation())
          .append(" AS ")
          .append(database.quote(columns.get(i).name()));
      names.append(", c").append(i);
    }
    return """
    SELECT sievesync_row FROM (
      SELECT sievesync_row%s FROM unnest(?::int[]%s) bound(sievesync_row%s) OFFSET 0) typed
    WHERE (%s)
    """
        .formatted(typed, ", ?::text[]".repeat(columns.size()), names, sql);
  }
}
