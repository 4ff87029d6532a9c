package dev.sievesync.job.engine.sqlserver;

import dev.sievesync.job.engine.jdbc.Catalog;
import dev.sievesync.job.engine.jdbc.Sql;
import dev.sievesync.udf.row.Column;
import dev.sievesync.udf.row.TableName;
import dev.sievesync.udf.row.TableSchema;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;

/** Reads SQL Server's {@code sys} views, as far as a destination's tables need describing. */
record SqlServerCatalog(Connection connection, SqlServerDatabase database) implements Catalog {
  @Override
  public String serverIdentity() throws SQLException {
    return "sqlserver " + Sql.string(connection, "SELECT @@SERVERNAME");
  }

  @Override
  public String serverVersion() throws SQLException {
    return "SQL Server " + connection.getMetaData().getDatabaseProductVersion();
  }

  @Override
  public List<String> catalogs() throws SQLException {
    return Sql.strings(connection, "SELECT name FROM sys.databases ORDER BY name");
  }

  @Override
  public List<TableName> tables() throws SQLException {
    return Sql.list(
        connection,
        "SELECT SCHEMA_NAME(schema_id), name FROM sys.tables WHERE is_ms_shipped = 0 ORDER BY 1, 2",
        row -> new TableName(database.name(), row.getString(1), row.getString(2)));
  }

  @Override
  public Optional<TableSchema> describe(TableName table) throws SQLException {
    List<Column> columns =
        Sql.list(
            connection,
            """
            SELECT name, COALESCE(TYPE_NAME(system_type_id), TYPE_NAME(user_type_id)) AS type_name,
              max_length, [precision], scale, collation_name, is_nullable, is_identity
            FROM sys.columns WHERE object_id = OBJECT_ID(?, 'U') ORDER BY column_id
            """,
            row ->
                new Column(
                    row.getString("name"),
                    SqlServerTypes.fromCatalog(row),
                    row.getBoolean("is_nullable"),
                    row.getBoolean("is_identity"),
                    ""),
            database.qualify(table));
    if (columns.isEmpty()) {
      return Optional.empty();
    }
    List<UniqueIndex> indexes = uniqueIndexes(table);
    return Optional.of(
        new TableSchema(
            table,
            columns,
            UniqueIndex.firstKey(indexes, columns),
            UniqueIndex.secondaryColumns(indexes),
            "",
            List.of()));
  }

  @Override
  public List<UniqueIndex> uniqueIndexes(TableName table) throws SQLException {
    return SqlServerUniqueIndex.of(connection, database.qualify(table)).stream()
        .map(
            index ->
                new UniqueIndex(
                    index.name(), index.columns(), index.primary(), index.coversEveryKey()))
        .toList();
  }
}
