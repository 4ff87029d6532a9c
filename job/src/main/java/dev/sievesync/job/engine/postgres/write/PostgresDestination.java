package dev.sievesync.job.engine.postgres.write;

import static java.util.Objects.requireNonNull;

import dev.sievesync.job.config.Endpoint;
import dev.sievesync.job.engine.destination.BulkWriter;
import dev.sievesync.job.engine.destination.Constraints;
import dev.sievesync.job.engine.destination.DestinationDatabase;
import dev.sievesync.job.engine.destination.DialectWriter;
import dev.sievesync.job.engine.destination.RowWriter;
import dev.sievesync.job.engine.destination.TableChanges;
import dev.sievesync.job.engine.destination.TableDesigner;
import dev.sievesync.job.engine.destination.ValueLimits;
import dev.sievesync.job.engine.jdbc.Failures;
import dev.sievesync.job.engine.jdbc.RowLock;
import dev.sievesync.job.engine.jdbc.RowSelect;
import dev.sievesync.job.engine.jdbc.Sql;
import dev.sievesync.job.engine.postgres.Administration;
import dev.sievesync.job.engine.postgres.PostgresDatabase;
import dev.sievesync.job.engine.postgres.PostgresRowSelect;
import dev.sievesync.job.engine.schema.SchemaWriter;
import dev.sievesync.udf.row.Column;
import dev.sievesync.udf.row.TableName;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.flink.connector.jdbc.core.database.dialect.JdbcDialect;
import org.apache.flink.connector.jdbc.postgres.database.dialect.PostgresDialect;

/** A PostgreSQL database as a destination. */
public class PostgresDestination extends PostgresDatabase implements DestinationDatabase {
  private static final long serialVersionUID = 1L;
  private static final String NO_SUCH_DATABASE = "3D000";
  private static final String INSUFFICIENT_PRIVILEGE = "42501";
  private static final int FIRST_VERSION_TO_GRANT_SETTINGS = 15;

  public PostgresDestination(Endpoint endpoint, String name) {
    super(endpoint, name);
  }

  /** The source forgets a change once it is checkpointed, so a commit here must be durable. */
  @Override
  public Connection connect() throws SQLException {
    return connect(
        Map.of(),
        "SELECT set_config('synchronous_commit', 'local', false) WHERE"
            + " current_setting('synchronous_commit') = 'off'");
  }

  @Override
  public Optional<Connection> connectIfExists() throws SQLException {
    try {
      return Optional.of(connect());
    } catch (SQLException e) {
      if (Failures.stateOf(e).equals(NO_SUCH_DATABASE)) {
        return Optional.empty();
      }
      throw e;
    }
  }

  @Override
  public Connection connectToServer() throws SQLException {
    return new PostgresDatabase(endpoint(), "postgres").connect();
  }

  @Override
  public void createCatalog() throws SQLException {
    try (Connection connection = connectToServer()) {
      Sql.execute(
          connection, "CREATE DATABASE " + quote(name()) + " TEMPLATE template0 ENCODING 'UTF8'");
    }
  }

  @Override
  public TableDesigner designer(Connection connection) throws SQLException {
    return new PostgresDesigner(connection, this);
  }

  @Override
  public Optional<SchemaWriter> schemaWriter(Connection connection) throws SQLException {
    return Optional.of(new PostgresSchemaWriter(connection, this));
  }

  @Override
  public ValueLimits valueLimits() {
    return new PostgresValueLimits();
  }

  @Override
  public boolean tryLock(Connection connection, String name) throws SQLException {
    return Sql.exists(
        connection,
        "SELECT 1 WHERE pg_try_advisory_lock(('x' || left(md5(?), 16))::bit(64)::bigint)",
        name);
  }

  @Override
  public void leaveNote(Connection connection, TableName table, String note) throws SQLException {
    // Every user can read a comment. A grant on the table would need USAGE on its schema, which
    // would open the job's other tables to whoever has default privileges on them.
    Sql.execute(
        connection,
        Sql.strings(
                connection,
                "SELECT format('COMMENT ON TABLE %s IS %L', oid::regclass, ?::text) FROM pg_class"
                    + " WHERE pg_has_role(relowner, 'USAGE') AND oid = "
                    + PostgresDesigner.OID,
                note,
                table.namespace(),
                table.name())
            .toArray(String[]::new));
  }

  @Override
  public RowWriter rows(Connection connection) {
    return new DialectWriter(this, connection, this::dialect, key -> " ON CONFLICT DO NOTHING");
  }

  private JdbcDialect dialect(TableName table) {
    return new PostgresDialect() {
      @Override
      public String quoteIdentifier(String identifier) {
        return quoted(identifier);
      }

      @Override
      public String getInsertIntoStatement(String unused, String[] columns) {
        return insertInto(table, columns, "OVERRIDING SYSTEM VALUE ");
      }
    };
  }

  @Override
  public boolean isConflict(SQLException failure) {
    return Failures.stateOf(failure).matches("23505|23P01");
  }

  @Override
  public Constraints constraints(Connection connection, TableName table) throws SQLException {
    return requireNonNull(constraintsInBulk(connection, List.of(table)).get(table));
  }

  @Override
  public Map<TableName, Constraints> constraintsInBulk(
      Connection connection, List<TableName> tables) throws SQLException {
    return PostgresConstraints.of(connection, tables);
  }

  @Override
  public Optional<String> ignoreForeignKeys(Connection connection) throws SQLException {
    try {
      Sql.execute(
          connection,
          "SELECT set_config('session_replication_role', 'replica', false) WHERE"
              + " current_setting('session_replication_role') <> 'replica'");
      return Optional.empty();
    } catch (SQLException e) {
      if (!Failures.stateOf(e).equals(INSUFFICIENT_PRIVILEGE)) {
        throw e;
      }
      return Optional.of(
          connection.getMetaData().getDatabaseMajorVersion() >= FIRST_VERSION_TO_GRANT_SETTINGS
              ? "GRANT SET ON PARAMETER session_replication_role TO "
                  + currentUser(connection)
                  + ";"
              : new Administration(connection).roleDefault("session_replication_role", "replica"));
    }
  }

  @Override
  public RowSelect rowSelect() {
    return new PostgresRowSelect();
  }

  @Override
  public String fingerprint(List<Column> columns) {
    return "encode(sha256(convert_to(ROW(%s)::text, 'UTF8')), 'hex')"
        .formatted(quoteAll(columns.stream().map(Column::name).toList()));
  }

  @Override
  public String lockingSelect(String items, TableName table, String condition, RowLock lock) {
    return "SELECT %s FROM %s WHERE %s FOR %s"
        .formatted(items, qualify(table), condition, lock == RowLock.SHARED ? "SHARE" : "UPDATE");
  }

  @Override
  public BulkWriter bulk(Connection connection) {
    return new PostgresBulk(this, connection);
  }

  @Override
  public TableChanges changes(TableDesigner designer, TableName table) {
    return new PostgresChanges(this, designer, table);
  }

  @Override
  public boolean updatesInBulk() {
    return true;
  }
}
