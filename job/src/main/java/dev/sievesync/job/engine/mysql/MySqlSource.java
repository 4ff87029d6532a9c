package dev.sievesync.job.engine.mysql;

import dev.sievesync.job.config.Endpoint;
import dev.sievesync.job.engine.ChangeLog;
import dev.sievesync.job.engine.LoggedTable;
import dev.sievesync.job.engine.RowSelect;
import dev.sievesync.job.engine.SourceDatabase;
import dev.sievesync.udf.filter.RowFilter;
import dev.sievesync.udf.row.Column;
import dev.sievesync.udf.row.Kind;
import dev.sievesync.udf.row.TableName;
import dev.sievesync.udf.row.TableSchema;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;

/** A MySQL or MariaDB server as a source. */
final class MySqlSource extends MySqlDatabase implements SourceDatabase {
  private static final long serialVersionUID = 1L;

  MySqlSource(Endpoint endpoint) {
    super(endpoint);
  }

  @Override
  public RowSelect rowSelect() {
    return new MySqlRowSelect();
  }

  @Override
  public RowFilter compileFilter(Connection connection, TableSchema table, String condition)
      throws SQLException {
    return MySqlFilters.compile(this, connection, table, condition);
  }

  /**
   * An instant is bound in UTC, and the session is in the server's zone. The range is for the
   * index.
   */
  @Override
  public Equality equalTo(Column column) {
    if (column.type().kind() != Kind.INSTANT) {
      return SourceDatabase.super.equalTo(column);
    }
    return new Equality(
        ("%1$s BETWEEN ? - INTERVAL 1 DAY AND ? + INTERVAL 1 DAY AND UNIX_TIMESTAMP(%1$s) * 1000000"
                + " = TIMESTAMPDIFF(MICROSECOND, '1970-01-01', ?)")
            .formatted(quote(column.name())),
        3);
  }

  @Override
  public String grantSelect(Connection connection, TableName table) throws SQLException {
    return "GRANT SELECT ON " + qualify(table) + " TO " + currentUser(connection) + ";";
  }

  @Override
  public ChangeLog changeLog(String name, List<LoggedTable> tables) {
    return new Binlog(this, tables);
  }
}
