package dev.sievesync.job.engine.analyticmysql;

import dev.sievesync.job.engine.jdbc.Catalog;
import dev.sievesync.job.engine.jdbc.Database;
import dev.sievesync.job.engine.jdbc.Sql;
import dev.sievesync.udf.row.Column;
import dev.sievesync.udf.row.TableName;
import dev.sievesync.udf.row.TableSchema;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/**
 * Reads what the server says of its tables. It compares text by its bytes, so names are looked up
 * in lower case, whichever way it keeps them.
 */
record AnalyticMySqlCatalog(Database database, Connection connection) implements Catalog {
  private static final String PRIMARY = "PRIMARY";

  /** It is never a job's source. */
  @Override
  public String serverIdentity() {
    return database.endpoint().toString();
  }

  @Override
  public String serverVersion() {
    return "AnalyticDB for MySQL";
  }

  @Override
  public List<String> catalogs() {
    return List.of("");
  }

  @Override
  public List<TableName> tables() throws SQLException {
    return Sql.list(
        connection,
        """
        SELECT TABLE_SCHEMA, TABLE_NAME FROM information_schema.TABLES
        WHERE TABLE_TYPE NOT LIKE '%VIEW' AND LOWER(TABLE_SCHEMA) <> 'information_schema'
        ORDER BY TABLE_SCHEMA, TABLE_NAME
        """,
        row -> new TableName("", row.getString(1), row.getString(2)));
  }

  /**
   * One field of a table's row in {@code information_schema.TABLES}; empty if there is no such
   * table.
   */
  Optional<String> fact(String field, TableName table) throws SQLException {
    return Sql.strings(
            connection,
            "SELECT "
                + field
                + " FROM information_schema.TABLES WHERE LOWER(TABLE_SCHEMA) = ? AND"
                + " LOWER(TABLE_NAME) = ?",
            fold(table.namespace()),
            fold(table.name()))
        .stream()
        .findFirst();
  }

  static String fold(String name) {
    return name.toLowerCase(Locale.ROOT);
  }

  @Override
  public Optional<TableSchema> describe(TableName table) throws SQLException {
    if (fact("TABLE_NAME", table).isEmpty()) {
      return Optional.empty();
    }
    List<Column> columns =
        columns(
            table,
            row ->
                new Column(
                    row.getString("Field"),
                    AnalyticMySqlTypes.of(row.getString("Type")),
                    row.getString("Null").equals("YES")));
    return Optional.of(new TableSchema(table, columns, key(table), List.of(), "", List.of()));
  }

  <T> List<T> columns(TableName table, Sql.RowMapper<T> mapper) throws SQLException {
    return Sql.list(connection, "SHOW FULL COLUMNS FROM " + database.qualify(table), mapper);
  }

  @Override
  public List<UniqueIndex> uniqueIndexes(TableName table) throws SQLException {
    List<String> key = key(table);
    return key.isEmpty() ? List.of() : List.of(new UniqueIndex(PRIMARY, key, true, true));
  }

  private List<String> key(TableName table) throws SQLException {
    return Sql.list(
            connection,
            "SHOW INDEX FROM " + database.qualify(table),
            row ->
                row.getString("Key_name").equals(PRIMARY)
                    ? Optional.of(row.getString("Column_name"))
                    : Optional.<String>empty())
        .stream()
        .flatMap(Optional::stream)
        .toList();
  }
}
