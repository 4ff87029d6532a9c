package dev.sievesync.job.engine.postgres;

import static java.util.Objects.requireNonNullElse;

import dev.sievesync.job.engine.Catalog;
import dev.sievesync.job.engine.Sql;
import dev.sievesync.udf.row.Column;
import dev.sievesync.udf.row.ColumnType;
import dev.sievesync.udf.row.TableName;
import dev.sievesync.udf.row.TableSchema;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;

/** Reads PostgreSQL's system catalogs. */
final class PostgresCatalog implements Catalog {
  /** Follows each domain down to its base type, which is how its values are spelt. */
  private static final String COLUMNS =
      """
      WITH RECURSIVE typed AS (
        SELECT attnum, attname, attnotnull, attcollation, atttypid AS type, atttypmod AS modifier
        FROM pg_attribute WHERE attrelid = ?::oid AND attnum > 0 AND NOT attisdropped
        UNION ALL
        SELECT attnum, attname, attnotnull, attcollation, typbasetype, typtypmod
        FROM typed JOIN pg_type ON pg_type.oid = typed.type WHERE typtype = 'd')
      SELECT attname, attnotnull, typname, modifier, format_type(t.oid, modifier) AS declaration,
        typtype = 'e' AS is_enum,
        ARRAY(SELECT enumlabel::text FROM pg_enum WHERE enumtypid = t.oid ORDER BY enumsortorder)
          AS labels,
        (SELECT format('%I.%I', nspname, collname) FROM pg_collation c
           JOIN pg_namespace n ON n.oid = c.collnamespace WHERE c.oid = attcollation) AS collation,
        t.typnamespace = 'pg_catalog'::regnamespace AS built_in
      FROM typed JOIN pg_type t ON t.oid = typed.type WHERE typtype <> 'd' ORDER BY attnum
      """;

  private static final String INDEXES =
      """
      SELECT relname, indisprimary, indisreplident,
        indisvalid AND indimmediate AND indpred IS NULL AND indexprs IS NULL AS strict,
        ARRAY(SELECT attname::text FROM unnest(indkey::int2[]) WITH ORDINALITY k(number, place)
              JOIN pg_attribute ON attrelid = indrelid AND attnum = number
              WHERE place <= indnkeyatts ORDER BY place) AS columns
      FROM pg_index JOIN pg_class ON oid = indexrelid
      WHERE indisunique AND indrelid = (
        SELECT c.oid FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
        WHERE nspname::text = ? AND c.relname::text = ?)
      """;

  /**
   * The table's identity: its oid, its columns' types as pgoutput sends them, how many columns it
   * has ever had, and its partitions, since the log does not show one being attached, detached or
   * truncated. Then its traces: ALTER COLUMN ... USING gives it a new file and touches a column.
   */
  private static final String IDENTITY =
      """
      SELECT c.oid, concat_ws('/', c.oid,
        (SELECT string_agg(atttypid || ':' || atttypmod, ',' ORDER BY attnum) FROM pg_attribute
         WHERE attrelid = c.oid AND attnum > 0 AND NOT attisdropped),
        (SELECT max(attnum) FROM pg_attribute WHERE attrelid = c.oid),
        (SELECT md5(string_agg(p.oid || ':' || p.relfilenode, ',' ORDER BY p.oid))
         FROM pg_partition_tree(c.oid) JOIN pg_class p ON p.oid = relid WHERE c.relkind = 'p')),
        relfilenode::text,
        (SELECT md5(string_agg(xmin::text, ',' ORDER BY attnum)) FROM pg_attribute
         WHERE attrelid = c.oid)
      FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace
      WHERE nspname::text = ? AND relname::text = ? AND relkind IN ('r', 'p')
      """;

  private final Connection connection;
  private final PostgresDatabase database;

  PostgresCatalog(Connection connection, PostgresDatabase database) {
    this.connection = connection;
    this.database = database;
  }

  @Override
  public String serverIdentity() throws SQLException {
    return Sql.string(connection, "SELECT 'postgres ' || pg_postmaster_start_time()");
  }

  @Override
  public String serverVersion() throws SQLException {
    return Sql.string(
        connection,
        "SELECT 'PostgreSQL ' || split_part(current_setting('server_version'), ' ', 1)");
  }

  @Override
  public List<String> catalogs() throws SQLException {
    return Sql.strings(
        connection,
        "SELECT datname FROM pg_database WHERE datallowconn AND NOT datistemplate ORDER BY 1");
  }

  @Override
  public List<TableName> tables() throws SQLException {
    return Sql.list(
        connection,
        """
        SELECT nspname, relname FROM pg_class JOIN pg_namespace n ON n.oid = relnamespace
        WHERE relkind IN ('r', 'p') AND NOT relispartition
          AND nspname !~ '^pg_' AND nspname <> 'information_schema'
        ORDER BY 1, 2
        """,
        row -> new TableName(database.name(), row.getString(1), row.getString(2)));
  }

  @Override
  public Optional<TableSchema> describe(TableName table) throws SQLException {
    record Found(long oid, String identity, List<String> traces) {}
    Optional<Found> found =
        Sql.first(
            connection,
            IDENTITY,
            row ->
                new Found(
                    row.getLong(1), row.getString(2), List.of(row.getString(3), row.getString(4))),
            table.namespace(),
            table.name());
    if (found.isEmpty()) {
      return Optional.empty();
    }
    List<Column> columns =
        Sql.list(connection, COLUMNS, PostgresCatalog::column, found.get().oid());
    List<UniqueIndex> indexes = indexes(table, "indisreplident DESC, indisprimary DESC");
    List<String> key = UniqueIndex.firstKey(indexes, columns);
    return Optional.of(
        new TableSchema(
            table,
            columns,
            key,
            UniqueIndex.secondaryColumns(indexes),
            found.get().identity(),
            found.get().traces()));
  }

  @Override
  public List<UniqueIndex> uniqueIndexes(TableName table) throws SQLException {
    return indexes(table, "indisprimary DESC");
  }

  private List<UniqueIndex> indexes(TableName table, String order) throws SQLException {
    return Sql.list(
        connection,
        INDEXES + "ORDER BY " + order + ", indexrelid",
        row ->
            new UniqueIndex(
                row.getString("relname"), strings(row, row.findColumn("columns")),
                row.getBoolean("indisprimary"), row.getBoolean("strict")),
        table.namespace(),
        table.name());
  }

  private static Column column(ResultSet row) throws SQLException {
    String name = row.getString("typname");
    String declaration = row.getString("declaration");
    String collation = requireNonNullElse(row.getString("collation"), "");
    ColumnType type =
        row.getBoolean("built_in")
            ? PostgresTypes.builtIn(name, row.getInt("modifier"), declaration, collation)
            : PostgresTypes.userDefined(
                name,
                declaration,
                collation,
                row.getBoolean("is_enum") ? strings(row, row.findColumn("labels")) : null);
    return new Column(row.getString("attname"), type, !row.getBoolean("attnotnull"));
  }

  static long oid(TableSchema table) {
    return Long.parseLong(table.identity().split("/", -1)[0]);
  }

  /** Each column's type oid and modifier, with a colon between them. */
  static List<String> wireTypes(TableSchema table) {
    return List.of(table.identity().split("/", -1)[1].split(",", -1));
  }

  static List<String> strings(ResultSet row, int column) throws SQLException {
    return List.of((String[]) row.getArray(column).getArray());
  }
}
