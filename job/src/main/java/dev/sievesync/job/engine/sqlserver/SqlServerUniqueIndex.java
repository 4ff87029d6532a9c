package dev.sievesync.job.engine.sqlserver;

import static java.util.Objects.requireNonNullElse;

import dev.sievesync.job.engine.destination.Constraints;
import dev.sievesync.job.engine.jdbc.Sql;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * A unique index that is in force.
 *
 * @param constraint whether it is a PRIMARY KEY or UNIQUE constraint's
 * @param filter its WHERE clause as the server prints it, else empty
 */
record SqlServerUniqueIndex(
    String name, boolean primary, boolean constraint, String filter, List<String> columns) {
  private static final String QUERY =
      """
      SELECT i.name, i.is_primary_key, i.is_unique_constraint, i.filter_definition, c.name
      FROM sys.indexes i
      JOIN sys.index_columns k ON k.object_id = i.object_id AND k.index_id = i.index_id
      JOIN sys.columns c ON c.object_id = k.object_id AND c.column_id = k.column_id
      WHERE i.object_id = OBJECT_ID(?, 'U') AND i.is_unique = 1 AND i.is_disabled = 0 AND k.key_ordinal > 0
      ORDER BY i.is_primary_key DESC, i.name, k.key_ordinal
      """;

  /** Those of a table with this quoted name, the primary key first. */
  static List<SqlServerUniqueIndex> of(Connection connection, String table) throws SQLException {
    Map<String, SqlServerUniqueIndex> byName = new LinkedHashMap<>();
    for (SqlServerUniqueIndex part :
        Sql.list(
            connection,
            QUERY,
            row ->
                new SqlServerUniqueIndex(
                    row.getString(1),
                    row.getBoolean(2),
                    row.getBoolean(2) || row.getBoolean(3),
                    requireNonNullElse(row.getString(4), ""),
                    List.of(row.getString(5))),
            table)) {
      byName.merge(part.name, part, SqlServerUniqueIndex::followedBy);
    }
    return List.copyOf(byName.values());
  }

  private SqlServerUniqueIndex followedBy(SqlServerUniqueIndex part) {
    return new SqlServerUniqueIndex(
        name,
        primary,
        constraint,
        filter,
        Stream.concat(columns.stream(), part.columns.stream()).toList());
  }

  /**
   * Whether its filter leaves out no row but those with NULL in it, as other engines' unique
   * indexes do.
   */
  boolean coversEveryKey() {
    String rest = filter;
    for (String column : columns) {
      rest = rest.replace(SqlServerDatabase.quoted(column) + " IS NOT NULL", "");
    }
    return rest.matches("([() ]|AND)*");
  }

  Constraints.Exclusion exclusion(String table) {
    String own = SqlServerDatabase.quoted(name);
    return new Constraints.Exclusion(
        name,
        columns,
        columns.stream().map(SqlServerDatabase::quoted).toList(),
        constraint
            ? "ALTER TABLE " + table + " DROP CONSTRAINT " + own
            : "DROP INDEX " + own + " ON " + table);
  }
}
