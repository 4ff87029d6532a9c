package dev.sievesync.job.engine.destination;

import static java.util.stream.Collectors.joining;

import dev.sievesync.job.engine.jdbc.Catalog;
import dev.sievesync.job.engine.jdbc.Database;
import dev.sievesync.job.engine.jdbc.RowLock;
import dev.sievesync.job.engine.jdbc.RowSelect;
import dev.sievesync.job.engine.schema.SchemaWriter;
import dev.sievesync.udf.row.Column;
import dev.sievesync.udf.row.TableName;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Savepoint;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.stream.Stream;

/** A database that is written to. Its sessions refuse a value rather than bend it. */
public interface DestinationDatabase extends Database {
  /** Like {@link #connect}, but empty if the catalog does not exist. */
  default Optional<Connection> connectIfExists() throws SQLException {
    return Optional.of(connect());
  }

  /** A session on the same server that does not need this catalog to exist. */
  Connection connectToServer() throws SQLException;

  void createCatalog() throws SQLException;

  /** The connection comes from {@link #connectToServer} while the catalog does not exist. */
  TableDesigner designer(Connection connection) throws SQLException;

  /** Empty if a cut-over gives its tables nothing but their counters. */
  default Optional<SchemaWriter> schemaWriter(Connection connection) throws SQLException {
    return Optional.empty();
  }

  ValueLimits valueLimits();

  /** Takes a named lock that lasts as long as the session, unless another session has it. */
  boolean tryLock(Connection connection, String name) throws SQLException;

  RowWriter rows(Connection connection);

  /** Whether a write failed as another row has the same values in a unique index or the like. */
  boolean isConflict(SQLException failure);

  Constraints constraints(Connection connection, TableName table) throws SQLException;

  /**
   * The {@link #constraints} of many tables. It may leave out any, to be asked for by themselves.
   */
  default Map<TableName, Constraints> constraintsInBulk(
      Connection connection, List<TableName> tables) throws SQLException {
    return Map.of();
  }

  /**
   * Turns foreign keys off for the session. It returns the statement that would let the user do so,
   * if that is lacking.
   */
  Optional<String> ignoreForeignKeys(Connection connection) throws SQLException;

  RowSelect rowSelect();

  /**
   * SQL for hexadecimal text that is equal for two rows exactly when these columns are identical.
   */
  String fingerprint(List<Column> columns);

  /** A query that locks the rows that it finds. The condition may end in an ORDER BY. */
  String lockingSelect(String items, TableName table, String condition, RowLock lock);

  /** Cuts a query that ends in an ORDER BY to its first rows. */
  default String limit(String query, int rows) {
    return query + " LIMIT " + rows;
  }

  /** A query that has a row if the table has any. */
  default String anyRow(TableName table) {
    return "SELECT 1 FROM " + qualify(table) + " LIMIT 1";
  }

  /** Deletes a table's rows that meet all of the listings and of the conditions. */
  default String deleteListed(
      TableName table, List<String> key, List<Listing> listings, List<String> conditions) {
    return Stream.concat(
            listings.stream().map(listing -> listing.subquery(this, table, key)),
            conditions.stream())
        .collect(joining(" AND ", "DELETE FROM " + qualify(table) + " WHERE ", ""));
  }

  /** Forgets a savepoint, and keeps what was done since. */
  default void release(Connection connection, Savepoint savepoint) throws SQLException {
    connection.releaseSavepoint(savepoint);
  }

  default TableChanges changes(TableDesigner designer, TableName table) {
    return new TableChanges(this, designer, table);
  }

  /**
   * Leaves a note on a table that users who may not read it can see, if the server can store one.
   * See {@link Catalog#noteIfDenied}.
   */
  default void leaveNote(Connection connection, TableName table, String note) throws SQLException {}

  BulkWriter bulk(Connection connection);

  /** Whether it has {@link BulkWriter#update}. */
  default boolean updatesInBulk() {
    return false;
  }

  /** Does nothing if the table exists. */
  default String createTable(
      TableDesigner designer, TableName table, List<Column> columns, List<String> key) {
    return "CREATE TABLE IF NOT EXISTS " + defineTable(designer, table, columns, key);
  }

  /** What follows {@code CREATE TABLE}. */
  default String defineTable(
      TableDesigner designer, TableName table, List<Column> columns, List<String> key) {
    StringJoiner parts = new StringJoiner(",\n  ", " (\n  ", "\n)");
    for (Column column : columns) {
      parts.add(
          quote(column.name())
              + " "
              + designer.declare(column.type())
              + (column.nullable() ? " NULL" : " NOT NULL"));
    }
    if (key.isEmpty()) {
      designer.surrogateKey().ifPresent(parts::add);
    } else {
      parts.add("PRIMARY KEY (" + quoteAll(key) + ")");
    }
    return qualify(table) + parts + designer.tableOptions();
  }

  /**
   * The head of an INSERT and its parameters, which Flink's dialects write unquoted and by name.
   */
  default String insertInto(TableName table, String[] columns, String beforeValues) {
    return "INSERT INTO %s (%s) %sVALUES (%s)"
        .formatted(
            qualify(table),
            quoteAll(List.of(columns)),
            beforeValues,
            String.join(", ", Collections.nCopies(columns.length, "?")));
  }
}
