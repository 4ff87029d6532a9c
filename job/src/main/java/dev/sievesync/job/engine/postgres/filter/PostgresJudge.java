package dev.sievesync.job.engine.postgres.filter;

import dev.sievesync.job.engine.jdbc.Sql;
import dev.sievesync.job.engine.postgres.BoundRows;
import dev.sievesync.job.engine.postgres.PostgresDatabase;
import dev.sievesync.udf.filter.SourceJudge;
import dev.sievesync.udf.row.Column;
import dev.sievesync.udf.row.Row;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;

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
    BoundRows bound = new BoundRows(columns);
    return Sql.list(
        session,
        "SELECT sievesync_row FROM %s WHERE (%s)".formatted(bound.table(), sql),
        row -> row.getInt(1),
        bound.parameters(rows.size(), (row, column) -> rows.get(row).bytes(column)));
  }
}
