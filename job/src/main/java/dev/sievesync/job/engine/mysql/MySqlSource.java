package dev.sievesync.job.engine.mysql;

import dev.sievesync.job.config.Endpoint;
import dev.sievesync.job.config.ExpressionSecrets;
import dev.sievesync.job.engine.jdbc.Failures;
import dev.sievesync.job.engine.jdbc.RowSelect;
import dev.sievesync.job.engine.jdbc.Sql;
import dev.sievesync.job.engine.mysql.binlog.Binlog;
import dev.sievesync.job.engine.mysql.binlog.InnoDbCascades;
import dev.sievesync.job.engine.mysql.binlog.MySqlSnapshots;
import dev.sievesync.job.engine.mysql.filter.MySqlFilters;
import dev.sievesync.job.engine.mysql.schema.MySqlSchemaReader;
import dev.sievesync.job.engine.schema.SchemaReader;
import dev.sievesync.job.engine.source.ChangeLog;
import dev.sievesync.job.engine.source.CopySnapshots;
import dev.sievesync.job.engine.source.LogPosition;
import dev.sievesync.job.engine.source.LoggedTable;
import dev.sievesync.job.engine.source.Snapshot;
import dev.sievesync.job.engine.source.SourceDatabase;
import dev.sievesync.udf.filter.RowExpression;
import dev.sievesync.udf.filter.RowFilter;
import dev.sievesync.udf.objects.Cascade;
import dev.sievesync.udf.problem.BadInputException;
import dev.sievesync.udf.row.Column;
import dev.sievesync.udf.row.Kind;
import dev.sievesync.udf.row.TableName;
import dev.sievesync.udf.row.TableSchema;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;

/** A MySQL or MariaDB server as a source. */
public final class MySqlSource extends MySqlDatabase implements SourceDatabase {
  private static final long serialVersionUID = 1L;

  public MySqlSource(Endpoint endpoint) {
    super(endpoint);
  }

  /** Globally, SERIALIZABLE would make reads lock rows, and READ UNCOMMITTED make them dirty. */
  @Override
  public Connection connect() throws SQLException {
    return Sql.setUp(
        SessionDefaults.restore(super.connect()),
        "SET SESSION TRANSACTION ISOLATION LEVEL REPEATABLE READ");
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

  @Override
  public RowExpression compileExpression(Connection connection, TableSchema table, String text)
      throws SQLException {
    return MySqlFilters.compileExpression(this, connection, table, text, new ExpressionSecrets());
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

  @Override
  public SchemaReader schemaReader(Connection connection) throws SQLException {
    return new MySqlSchemaReader(connection, this);
  }

  @Override
  public CopySnapshots copySnapshots() {
    return new MySqlCopySnapshots(this);
  }

  @Override
  public Snapshot beginSnapshot(Connection connection, List<TableName> tables)
      throws SQLException, InterruptedException {
    return MySqlSnapshots.begin(this, connection, tables);
  }

  @Override
  public LogPosition beginReread(Connection connection) throws SQLException {
    return MySqlSnapshots.beginBounded(this, connection);
  }

  @Override
  public List<Cascade> cascadesInto(Connection connection, TableSchema table) throws SQLException {
    return InnoDbCascades.into(this, connection, table);
  }

  /** A table's CREATE TABLE, or the empty string if there is no such table. */
  public String definition(Connection connection, TableName table) throws SQLException {
    try {

      return Sql.list(connection, "SHOW CREATE TABLE " + qualify(table), row -> row.getString(2))
          .get(0);
    } catch (SQLException e) {
      if (isDenied(e)) {
        throw new BadInputException(
            table
                + ": the job reads this table's binlog, which holds whole rows, so the user must"
                + " see all columns. Run: "
                + grantSelect(connection, table));
      }
      if (Failures.stateOf(e).equals("42S02")) {
        return "";
      }
      throw e;
    }
  }
}
