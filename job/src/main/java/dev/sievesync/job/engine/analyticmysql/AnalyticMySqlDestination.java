package dev.sievesync.job.engine.analyticmysql;

import dev.sievesync.job.config.Endpoint;
import dev.sievesync.job.engine.destination.BulkWriter;
import dev.sievesync.job.engine.destination.Constraints;
import dev.sievesync.job.engine.destination.DistributedDatabase;
import dev.sievesync.job.engine.destination.Listing;
import dev.sievesync.job.engine.destination.RowWriter;
import dev.sievesync.job.engine.destination.TableChanges;
import dev.sievesync.job.engine.destination.TableDesigner;
import dev.sievesync.job.engine.destination.TransactionlessDatabase;
import dev.sievesync.job.engine.destination.ValueLimits;
import dev.sievesync.job.engine.jdbc.Catalog;
import dev.sievesync.job.engine.jdbc.RowLock;
import dev.sievesync.job.engine.jdbc.Sql;
import dev.sievesync.job.engine.mysql.write.MySqlDestination;
import dev.sievesync.job.engine.schema.SchemaWriter;
import dev.sievesync.udf.row.Column;
import dev.sievesync.udf.row.Kind;
import dev.sievesync.udf.row.TableName;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** An AnalyticDB for MySQL cluster. It has no SET, no transactions and no locks. */
final class AnalyticMySqlDestination extends MySqlDestination
    implements DistributedDatabase, TransactionlessDatabase {
  private static final long serialVersionUID = 1L;

  /** The server accepts DISTRIBUTED BY and DISTRIBUTE BY, and prints the latter. */
  private static final Pattern DISTRIBUTION =
      Pattern.compile("(?i)DISTRIBUTED? BY HASH ?\\(([^)]*)\\)");

  AnalyticMySqlDestination(Endpoint endpoint) {
    super(endpoint);
  }

  /** The last two options keep the driver from reading and setting variables around a statement. */
  @Override
  public Connection connect() throws SQLException {
    return AutoCommitOnly.of(
        connect(
            Map.of(
                "rewriteBatchedStatements",
                "true",
                "useLocalSessionState",
                "true",
                "netTimeoutForStreamingResults",
                "0")));
  }

  @Override
  public Connection limitWaits(Connection connection) {
    return connection;
  }

  @Override
  public Optional<IdleCheck> idleCheck(Connection connection) {
    return Optional.empty();
  }

  @Override
  public boolean tryLock(Connection connection, String name) {
    throw new IllegalStateException("AnalyticDB for MySQL has no locks");
  }

  @Override
  public String lockingSelect(String items, TableName table, String condition, RowLock lock) {
    return "SELECT %s FROM %s WHERE %s".formatted(items, qualify(table), condition);
  }

  @Override
  public long epochSecond(Connection connection) throws SQLException {
    return Long.parseLong(Sql.string(connection, "SELECT UNIX_TIMESTAMP()"));
  }

  @Override
  public Catalog catalog(Connection connection) {
    return new AnalyticMySqlCatalog(this, connection);
  }

  @Override
  public TableDesigner designer(Connection connection) {
    return new AnalyticMySqlDesigner(this, connection);
  }

  @Override
  public ValueLimits valueLimits() {
    return new AnalyticMySqlValueLimits();
  }

  @Override
  public RowWriter rows(Connection connection) {
    return new AnalyticMySqlWriter(this, connection);
  }

  @Override
  public BulkWriter bulk(Connection connection) {
    return AnalyticMySqlWriter.NO_BULK;
  }

  /** A table has no unique index but its key, and foreign keys are not checked. */
  @Override
  public Constraints constraints(Connection connection, TableName table) {
    return Constraints.NONE;
  }

  @Override
  public Map<TableName, Constraints> constraintsInBulk(
      Connection connection, List<TableName> tables) {
    return Map.of();
  }

  /** An ALTER TABLE changes one column. */
  @Override
  public TableChanges changes(TableDesigner designer, TableName table) {
    return new TableChanges(this, designer, table) {
      @Override
      public List<String> replaceColumn(Column column) {
        return List.of(dropColumn(column.name()), addColumn(column));
      }
    };
  }

  /** A DELETE may have joins, but no alias. */
  @Override
  public String deleteListed(
      TableName table, List<String> key, List<Listing> listings, List<String> conditions) {
    StringBuilder delete =
        new StringBuilder("DELETE " + qualify(table) + " FROM " + qualify(table));
    List<String> all = new ArrayList<>(conditions);
    for (Listing listing : listings) {
      String list = qualify(listing.list());
      delete
          .append(" LEFT JOIN ")
          .append(list)
          .append(" ON ")
          .append(listing.pairing(this, list, table, key));
      all.add(
          list
              + "."
              + quote(listing.key().get(0))
              + (listing.wanted() ? " IS NOT NULL" : " IS NULL"));
    }
    return delete + " WHERE " + String.join(" AND ", all);
  }

  @Override
  public void bind(PreparedStatement statement, int parameter, Kind kind, byte @Nullable [] value)
      throws SQLException {
    super.bind(statement, parameter, kind == Kind.BITS ? Kind.TEXT : kind, value);
  }

  @Override
  public String distributedBy(List<String> columns) {
    return columns.isEmpty() ? "" : " DISTRIBUTED BY HASH(" + quoteAll(columns) + ")";
  }

  /** No name here has a comma, a quote or a parenthesis. */
  @Override
  public List<String> distributionOf(Connection connection, TableName table) throws SQLException {
    Matcher clause =
        DISTRIBUTION.matcher(
            Sql.list(connection, "SHOW CREATE TABLE " + qualify(table), row -> row.getString(2))
                .get(0));
    return clause.find() ? List.of(clause.group(1).replaceAll("[`\\s]", "").split(",")) : List.of();
  }

  @Override
  public Optional<String> redistribute(TableName table, List<String> columns) {
    return Optional.empty();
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
