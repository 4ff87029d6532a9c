package dev.sievesync.job.engine.analyticpostgres;

import static java.util.stream.Collectors.joining;

import dev.sievesync.job.engine.destination.DestinationDatabase;
import dev.sievesync.job.engine.destination.RowWriter;
import dev.sievesync.job.engine.jdbc.RowBatch;
import dev.sievesync.udf.row.Column;
import dev.sievesync.udf.row.Row;
import dev.sievesync.udf.row.TableName;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;

/** Writes with INSERT ON CONFLICT, which here may not set a column of the key. */
record AnalyticPostgresWriter(DestinationDatabase database, Connection connection)
    implements RowWriter {
  @Override
  public void insert(TableName table, List<Column> columns, List<Row> rows) throws SQLException {
    run(table, columns, "", rows);
  }

  @Override
  public void upsert(TableName table, List<Column> columns, List<String> key, List<Row> rows)
      throws SQLException {
    String others =
        columns.stream()
            .map(Column::name)
            .filter(name -> !key.contains(name))
            .map(name -> "%1$s = EXCLUDED.%1$s".formatted(database.quote(name)))
            .collect(joining(", "));
    run(
        table,
        columns,
        onConflict(key) + (others.isEmpty() ? "NOTHING" : "UPDATE SET " + others),
        rows);
  }

  @Override
  public void insertIfAbsent(
      TableName table, List<Column> columns, List<String> key, List<Row> rows) throws SQLException {
    run(table, columns, onConflict(key) + "NOTHING", rows);
  }

  private String onConflict(List<String> key) {
    return " ON CONFLICT (" + database.quoteAll(key) + ") DO ";
  }

  private void run(TableName table, List<Column> columns, String tail, List<Row> rows)
      throws SQLException {
    String[] names = columns.stream().map(Column::name).toArray(String[]::new);
    RowBatch.run(database, connection, database.insertInto(table, names, "") + tail, columns, rows);
  }
}
