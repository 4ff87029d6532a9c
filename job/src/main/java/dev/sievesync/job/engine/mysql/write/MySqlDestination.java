package dev.sievesync.job.engine.mysql.write;

import static java.util.stream.Collectors.joining;

import dev.sievesync.job.config.Endpoint;
import dev.sievesync.job.engine.destination.BulkWriter;
import dev.sievesync.job.engine.destination.Constraints;
import dev.sievesync.job.engine.destination.DestinationDatabase;
import dev.sievesync.job.engine.destination.DialectWriter;
import dev.sievesync.job.engine.destination.RowWriter;
import dev.sievesync.job.engine.destination.TableChanges;
import dev.sievesync.job.engine.destination.TableDesigner;
import dev.sievesync.job.engine.destination.ValueLimits;
import dev.sievesync.job.engine.jdbc.RowLock;
import dev.sievesync.job.engine.jdbc.RowSelect;
import dev.sievesync.job.engine.jdbc.Sql;
import dev.sievesync.job.engine.mysql.MySqlDatabase;
import dev.sievesync.job.engine.mysql.MySqlRowSelect;
import dev.sievesync.job.engine.mysql.MySqlTypes;
import dev.sievesync.job.engine.mysql.SessionDefaults;
import dev.sievesync.job.engine.schema.SchemaWriter;
import dev.sievesync.udf.row.Column;
import dev.sievesync.udf.row.Kind;
import dev.sievesync.udf.row.StoredText;
import dev.sievesync.udf.row.TableName;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.flink.connector.jdbc.core.database.dialect.JdbcDialect;
import org.apache.flink.connector.jdbc.mysql.database.dialect.MySqlDialect;

/** A MySQL or MariaDB server as a destination. */
public class MySqlDestination extends MySqlDatabase implements DestinationDatabase {
  private static final long serialVersionUID = 1L;

  /** A duplicate entry, and the overflow by which an upsert refuses to overwrite another row. */
  private static final Set<Integer> CONFLICTS = Set.of(1062, 1586, 1690);

  public MySqlDestination(Endpoint endpoint) {
    super(endpoint);
  }

  @Override
  public Connection connect() throws SQLException {
    Connection connection =
        connect(
            Map.of(
                "rewriteBatchedStatements",
                "true",
                "allowLoadLocalInfile",
                "true",
                "allowUrlInLocalInfile",
                "false"),
            "SET time_zone = '+00:00', foreign_key_checks = 0, sql_notes = 1,  sql_mode ="
                + " 'STRICT_ALL_TABLES,NO_AUTO_VALUE_ON_ZERO,ALLOW_INVALID_DATES,NO_ENGINE_SUBSTITUTION'",
            // With no gap locks, writers of different keys do not wait for each other.
            "SET SESSION TRANSACTION ISOLATION LEVEL READ COMMITTED");
    MySqlBulk.offerNothing(connection);
    return SessionDefaults.restore(connection);
  }

  @Override
  public Connection connectToServer() throws SQLException {
    return connect();
  }

  @Override
  public void createCatalog() {
    throw new IllegalStateException("A MySQL server is its only catalog");
  }

  @Override
  public TableDesigner designer(Connection connection) throws SQLException {
    return new MySqlDesigner(connection, this);
  }

  @Override
  public TableChanges changes(TableDesigner designer, TableName table) {
    return new MySqlChanges(this, designer, table);
  }

  @Override
  public Optional<SchemaWriter> schemaWriter(Connection connection) throws SQLException {
    return Optional.of(new MySqlSchemaWriter(connection, this));
  }

  @Override
  public ValueLimits valueLimits() {
    return new MySqlValueLimits();
  }

  @Override
  public boolean tryLock(Connection connection, String name) throws SQLException {
    return Sql.string(connection, "SELECT GET_LOCK(?, 0)", name).equals("1");
  }

  @Override
  public RowWriter rows(Connection connection) {
    return new MySqlRowWriter(
        this,
        connection,
        new DialectWriter(this, connection, this::dialect, MySqlDestination::onDuplicateKeep));
  }

  static String onDuplicateKeep(String keyColumn) {
    return " ON DUPLICATE KEY UPDATE %1$s = %1$s".formatted(quoted(keyColumn));
  }

  private JdbcDialect dialect(TableName table) {
    return new MySqlDialect() {
      @Override
      public String quoteIdentifier(String identifier) {
        return quoted(identifier);
      }

      @Override
      public String getInsertIntoStatement(String unused, String[] columns) {
        return insertInto(table, columns, "");
      }

      @Override
      public Optional<String> getUpsertStatement(String unused, String[] columns, String[] key) {
        return Optional.of(
            insertInto(table, columns, "") + onDuplicateKey(List.of(columns), List.of(key)));
      }
    };
  }

  /**
   * ON DUPLICATE KEY updates the row that any unique index finds, even one with another key. To
   * fail instead, the first assignment computes EXP(710) in that case, which overflows.
   */
  static String onDuplicateKey(List<String> columns, List<String> key) {
    String sameKey =
        key.stream()
            .map(column -> "%1$s <=> VALUES(%1$s)".formatted(quoted(column)))
            .collect(joining(" AND "));
    return " ON DUPLICATE KEY UPDATE %1$s = IF(EXP(710 * (NOT (%2$s))), %1$s, %1$s), "
            .formatted(quoted(key.get(0)), sameKey)
        + columns.stream()
            .map(column -> "%1$s = VALUES(%1$s)".formatted(quoted(column)))
            .collect(joining(", "));
  }

  @Override
  public boolean isConflict(SQLException failure) {
    return CONFLICTS.contains(failure.getErrorCode());
  }

  @Override
  public Constraints constraints(Connection connection, TableName table) throws SQLException {
    return MySqlConstraints.of(this, connection, table);
  }

  @Override
  public Map<TableName, Constraints> constraintsInBulk(
      Connection connection, List<TableName> tables) throws SQLException {
    return MySqlConstraints.inBulk(this, connection, tables);
  }

  /** Every session has them off already. */
  @Override
  public Optional<String> ignoreForeignKeys(Connection connection) {
    return Optional.empty();
  }

  @Override
  public RowSelect rowSelect() {
    return new MySqlRowSelect();
  }

  /** Strings are digested one by one, as joining them could pass max_allowed_packet. */
  @Override
  public String fingerprint(List<Column> columns) {
    return columns.stream()
        .map(this::digest)
        .collect(joining(", ", "SHA2(CONCAT_WS(',', ", "), 256)"));
  }

  private String digest(Column column) {
    // Text is digested as it is stored; a strict DELETE would fail on converting it.
    String value =
        StoredText.mayOccurIn(column.type())
            ? quote(column.name())
            : rowSelect().expression(column);
    if (column.type().kind() == Kind.INTEGER) {
      return "IFNULL(%s, 'null')".formatted(value);
    }
    // Oracle MySQL's CONCAT takes no vector.
    return "IFNULL(SHA2(%s, 256), 'null')"
        .formatted(MySqlTypes.isVector(column.type()) ? value : "CONCAT(" + value + ")");
  }

  @Override
  public String lockingSelect(String items, TableName table, String condition, RowLock lock) {
    return "SELECT %s FROM %s WHERE %s %s"
        .formatted(
            items,
            qualify(table),
            condition,
            lock == RowLock.SHARED ? "LOCK IN SHARE MODE" : "FOR UPDATE");
  }

  @Override
  public BulkWriter bulk(Connection connection) {
    return new MySqlBulk(this, connection);
  }

  @Override
  public boolean updatesInBulk() {
    return true;
  }
}
