package dev.sievesync.job.engine.mysql;

import dev.sievesync.job.engine.RowWriter;
import dev.sievesync.udf.row.Column;
import dev.sievesync.udf.row.Kind;
import dev.sievesync.udf.row.Row;
import dev.sievesync.udf.row.TableName;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.BitSet;
import java.util.List;
import java.util.StringJoiner;

/**
 * Writes rows whose documents need {@link JsonReplacements}, and leaves all others to {@code
 * plain}. Each such row has SQL of its own, so the driver cannot batch them.
 */
record ExactJsonWriter(MySqlDatabase database, Connection connection, RowWriter plain)
    implements RowWriter {
  private static final int STATEMENT_BYTES = 1 << 20;

  @Override
  public void insert(TableName table, List<Column> columns, List<Row> rows) throws SQLException {
    if (!writeExactly(table, columns, rows, "")) {
      plain.insert(table, columns, rows);
    }
  }

  @Override
  public void upsert(TableName table, List<Column> columns, List<String> key, List<Row> rows)
      throws SQLException {
    if (!writeExactly(table, columns, rows, MySqlDestination.onDuplicateKey(names(columns), key))) {
      plain.upsert(table, columns, key, rows);
    }
  }

  @Override
  public void insertIfAbsent(
      TableName table, List<Column> columns, List<String> key, List<Row> rows) throws SQLException {
    if (!writeExactly(table, columns, rows, MySqlDestination.onDuplicateKeep(key.get(0)))) {
      plain.insertIfAbsent(table, columns, key, rows);
    }
  }

  /** The columns in which the server would change a document of these rows, given it as text. */
  static BitSet inexactColumns(
      MySqlDatabase database,
      Connection connection,
      TableName table,
      List<Column> columns,
      List<Row> rows)
      throws SQLException {
    BitSet inexact = new BitSet();
    if (MySqlDatabase.isMariaDb(connection)
        || columns.stream().noneMatch(column -> column.type().kind() == Kind.JSON)) {
      return inexact;
    }
    // The columns are typed as at the source. PostgreSQL's JSON goes to a text column, as it is.
    try (Statement statement = connection.createStatement();
        ResultSet none =
            statement.executeQuery(
                "SELECT %s FROM %s LIMIT 0"
                    .formatted(database.quoteAll(names(columns)), database.qualify(table)))) {
      for (int i = 0; i < columns.size(); i++) {
        int column = i;
        inexact.set(
            i,
            none.getMetaData().getColumnTypeName(i + 1).equals("JSON")
                && rows.stream()
                    .map(row -> row.bytes(column))
                    .map(JsonReplacements::keepingText)
                    .anyMatch(replacements -> !replacements.isEmpty()));
      }
    }
    return inexact;
  }

  /** Returns false, with nothing written, if the plain way is exact. */
  private boolean writeExactly(TableName table, List<Column> columns, List<Row> rows, String ending)
      throws SQLException {
    BitSet inexact = inexactColumns(database, connection, table, columns, rows);
    if (inexact.isEmpty()) {
      return false;
    }
    String start =
        "INSERT INTO %s (%s) VALUES "
            .formatted(database.qualify(table), database.quoteAll(names(columns)));
    for (int from = 0, to = 0; from < rows.size(); from = to) {
      StringJoiner sql = new StringJoiner(", ", start, ending);
      for (long bytes = 0; to < rows.size() && bytes + sql.length() < STATEMENT_BYTES; to++) {
        sql.add(values(rows.get(to), columns.size(), inexact));
        bytes += rows.get(to).heapBytes();
      }
      execute(sql.toString(), columns, rows.subList(from, to));
    }
    return true;
  }

  private static String values(Row row, int width, BitSet inexact) {
    StringJoiner values = new StringJoiner(", ", "(", ")");
    for (int i = 0; i < width; i++) {
      values.add(
          JsonReplacements.apply(
              inexact.get(i) ? JsonReplacements.keepingText(row.bytes(i)) : "", "?"));
    }
    return values.toString();
  }

  private void execute(String sql, List<Column> columns, List<Row> rows) throws SQLException {
    try (PreparedStatement statement = connection.prepareStatement(sql)) {
      int parameter = 1;
      for (Row row : rows) {
        for (int i = 0; i < columns.size(); i++) {
          database.bind(statement, parameter++, columns.get(i).type().kind(), row.bytes(i));
        }
      }
      statement.executeUpdate();
    }
  }

  private static List<String> names(List<Column> columns) {
    return columns.stream().map(Column::name).toList();
  }
}
