package dev.sievesync.job.engine.analyticmysql;

import dev.sievesync.job.engine.destination.BulkWriter;
import dev.sievesync.job.engine.destination.DestinationDatabase;
import dev.sievesync.job.engine.destination.RowWriter;
import dev.sievesync.job.engine.jdbc.RowBatch;
import dev.sievesync.udf.row.Column;
import dev.sievesync.udf.row.Row;
import dev.sievesync.udf.row.TableName;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;

/** Writes with statements that can be repeated. The driver joins a batch into one of them. */
record AnalyticMySqlWriter(DestinationDatabase database, Connection connection)
    implements RowWriter {
  /**
   * A load would pass over a row that is there already, unseen and with no way back. The vendor
   * advises batches of REPLACE.
   */
  static final BulkWriter NO_BULK =
      new BulkWriter() {
        @Override
        public boolean load(TableName table, List<Column> columns, List<Row> rows) {
          return false;
        }

        @Override
        public boolean upsert(
            TableName table, List<Column> columns, List<String> key, List<Row> rows) {
          return false;
        }
      };

  @Override
  public void insert(TableName table, List<Column> columns, List<Row> rows) throws SQLException {
    run("INSERT", table, columns, rows);
  }

  @Override
  public void upsert(TableName table, List<Column> columns, List<String> key, List<Row> rows)
      throws SQLException {
    run("REPLACE", table, columns, rows);
  }

  @Override
  public void insertIfAbsent(
      TableName table, List<Column> columns, List<String> key, List<Row> rows) throws SQLException {
    run("INSERT IGNORE", table, columns, rows);
  }

  private void run(String verb, TableName table, List<Column> columns, List<Row> rows)
      throws SQLException {
    String[] names = columns.stream().map(Column::name).toArray(String[]::new);
    RowBatch.run(
        database,
        connection,
        database.insertInto(table, names, "").replaceFirst("INSERT", verb),
        columns,
        rows);
  }
}
