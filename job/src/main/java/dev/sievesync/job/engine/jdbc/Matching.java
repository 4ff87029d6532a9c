package dev.sievesync.job.engine.jdbc;

import dev.sievesync.job.engine.jdbc.Database.Equality;
import dev.sievesync.udf.row.Column;
import dev.sievesync.udf.row.Row;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.Collections;
import java.util.List;
import java.util.StringJoiner;

/**
 * The condition that some columns have the values of one of some rows, where NULL matches NULL.
 *
 * @param rows each with one cell for each column
 */
public record Matching(Database database, List<Column> columns, List<Row> rows) {
  /** Larger lists slow the servers' planners down. */
  public static final int MOST_ROWS = 500;

  /** How many rows one condition over so many columns of a destination can have. */
  public static int mostRows(Database database, int columns) {
    return Math.min(MOST_ROWS, database.mostParameters() / Math.max(columns, 1));
  }

  public static Matching of(
      Database database, List<Column> layout, List<Integer> indexes, List<Row> rows) {
    int[] projection = Row.indexes(indexes);
    return new Matching(
        database,
        indexes.stream().map(layout::get).toList(),
        rows.stream().map(row -> row.project(projection)).toList());
  }

  public String sql() {
    List<Equality> equalities = columns.stream().map(database::equalTo).toList();
    if (columns.size() == 1
        && equalities.get(0).parameters() == 1
        && rows.stream().allMatch(row -> !row.isNull(0))) {
      return database.quote(columns.get(0).name())
          + " IN ("
          + String.join(", ", Collections.nCopies(rows.size(), "?"))
          + ")";
    }
    StringJoiner any = new StringJoiner(" OR ", "(", ")");
    for (Row row : rows) {
      StringJoiner all = new StringJoiner(" AND ");
      for (int i = 0; i < columns.size(); i++) {
        all.add(
            row.isNull(i)
                ? database.quote(columns.get(i).name()) + " IS NULL"
                : equalities.get(i).sql());
      }
      any.add(all.toString());
    }
    return any.toString();
  }

  /** The condition's parameters must be the statement's only ones. */
  public void bind(PreparedStatement statement) throws SQLException {
    int[] uses =
        columns.stream().mapToInt(column -> database.equalTo(column).parameters()).toArray();
    int parameter = 1;
    for (Row row : rows) {
      for (int i = 0; i < uses.length; i++) {
        for (int left = row.isNull(i) ? 0 : uses[i]; left > 0; left--) {
          database.bind(statement, parameter++, columns.get(i).type().kind(), row.bytes(i));
        }
      }
    }
  }
}
