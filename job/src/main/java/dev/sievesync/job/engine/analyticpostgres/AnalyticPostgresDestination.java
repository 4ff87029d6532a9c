package dev.sievesync.job.engine.analyticpostgres;

import dev.sievesync.job.config.Endpoint;
import dev.sievesync.job.engine.destination.BulkWriter;
import dev.sievesync.job.engine.destination.Constraints;
import dev.sievesync.job.engine.destination.DistributedDatabase;
import dev.sievesync.job.engine.destination.RowWriter;
import dev.sievesync.job.engine.destination.TableChanges;
import dev.sievesync.job.engine.destination.TableDesigner;
import dev.sievesync.job.engine.jdbc.Failures;
import dev.sievesync.job.engine.jdbc.Sql;
import dev.sievesync.job.engine.postgres.write.PostgresDestination;
import dev.sievesync.job.engine.postgres.write.PostgresLoad;
import dev.sievesync.job.engine.schema.SchemaWriter;
import dev.sievesync.udf.problem.BadInputException;
import dev.sievesync.udf.row.Column;
import dev.sievesync.udf.row.Row;
import dev.sievesync.udf.row.TableName;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;

/** An AnalyticDB for PostgreSQL database. It has PostgreSQL's transactions, locks and catalogs. */
final class AnalyticPostgresDestination extends PostgresDestination implements DistributedDatabase {
  private static final long serialVersionUID = 1L;
  private static final String UNKNOWN_SETTING = "42704";
  private static final Pattern NEWER_SETTINGS =
      Pattern.compile("row_security|idle_in_transaction_session_timeout");

  AnalyticPostgresDestination(Endpoint endpoint, String name) {
    super(endpoint, name);
  }

  /** Version 6.0 is PostgreSQL 9.4, which lacks some of the session's settings and the catalogs. */
  @Override
  public Connection connect() throws SQLException {
    try {
      return super.connect();
    } catch (SQLException e) {
      if (Failures.stateOf(e).equals(UNKNOWN_SETTING)
          && NEWER_SETTINGS.matcher(Failures.serverMessage(e)).find()) {
        throw new BadInputException(
            "%s: the server is too old (%s). Use an AnalyticDB for PostgreSQL instance of version 7.0 or later."
                .formatted(endpoint(), Failures.serverMessage(e)),
            e);
      }
      throw e;
    }
  }

  @Override
  public TableDesigner designer(Connection connection) throws SQLException {
    return new AnalyticPostgresDesigner(connection, this);
  }

  @Override
  public RowWriter rows(Connection connection) {
    return new AnalyticPostgresWriter(this, connection);
  }

  /** It has COPY, but no MERGE. The binary format was never tried on it. */
  @Override
  public BulkWriter bulk(Connection connection) {
    return new BulkWriter() {
      @Override
      public boolean load(TableName table, List<Column> columns, List<Row> rows)
          throws SQLException {
        return new PostgresLoad(AnalyticPostgresDestination.this, connection, table, columns)
            .runAsText(rows);
      }

      @Override
      public boolean upsert(
          TableName table, List<Column> columns, List<String> key, List<Row> rows) {
        return false;
      }
    };
  }

  /** Foreign keys can be declared, but are not checked. */
  @Override
  public Map<TableName, Constraints> constraintsInBulk(
      Connection connection, List<TableName> tables) throws SQLException {
    Map<TableName, Constraints> found = new HashMap<>(super.constraintsInBulk(connection, tables));
    found.replaceAll((table, own) -> new Constraints(own.exclusions(), List.of()));
    return found;
  }

  @Override
  public String distributedBy(List<String> columns) {
    return columns.isEmpty()
        ? " DISTRIBUTED RANDOMLY"
        : " DISTRIBUTED BY (" + quoteAll(columns) + ")";
  }

  @Override
  public List<String> distributionOf(Connection connection, TableName table) throws SQLException {
    return Sql.strings(
        connection,
        """
        SELECT attname FROM pg_attribute WHERE attrelid = ?::regclass AND attnum IN (
          SELECT unnest(distkey) FROM gp_distribution_policy WHERE localoid = ?::regclass)
        ORDER BY attnum
        """,
        qualify(table),
        qualify(table));
  }

  @Override
  public Optional<String> redistribute(TableName table, List<String> columns) {
    return Optional.of("ALTER TABLE " + qualify(table) + " SET" + distributedBy(columns));
  }

  /** Its older versions rewrite the table whichever way it is altered. */
  @Override
  public TableChanges changes(TableDesigner designer, TableName table) {
    return new TableChanges(this, designer, table);
  }

  @Override
  public boolean updatesInBulk() {
    return false;
  }

  @Override
  public Optional<SchemaWriter> schemaWriter(Connection connection) {
    return Optional.empty();
  }
}
