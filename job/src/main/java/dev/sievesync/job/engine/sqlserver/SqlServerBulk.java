package dev.sievesync.job.engine.sqlserver;

import dev.sievesync.job.engine.destination.BulkWriter;
import dev.sievesync.job.engine.destination.RowWriter;
import dev.sievesync.job.engine.jdbc.Database;
import dev.sievesync.job.engine.jdbc.Failures;
import dev.sievesync.udf.row.Column;
import dev.sievesync.udf.row.Row;
import dev.sievesync.udf.row.TableName;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;

/** Writes as many rows in each statement as its parameters allow. */
record SqlServerBulk(Database database, Connection connection) implements BulkWriter {
  /** INSERT takes 1,000, but the time to compile it grows faster than the list. */
  private static final int MOST_ROWS = 250;

  @Override
  public boolean load(TableName table, List<Column> columns, List<Row> rows) throws SQLException {
    try {
      writer(columns).insert(table, columns, rows);
      return true;
    } catch (SQLException e) {
      if (Failures.isAboutData(e)) {
        return false;
      }
      throw e;
    }
  }

  @Override
  public boolean upsert(TableName table, List<Column> columns, List<String> key, List<Row> rows)
      throws SQLException {
    writer(columns).upsert(table, columns, key, rows);
    return true;
  }

  private RowWriter writer(List<Column> columns) {
    return new SqlServerWriter(
        database, connection, Math.min(MOST_ROWS, database.mostParameters() / columns.size()));
  }
}
