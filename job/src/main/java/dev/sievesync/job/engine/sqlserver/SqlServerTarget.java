package dev.sievesync.job.engine.sqlserver;

import static java.util.Objects.requireNonNullElse;

import dev.sievesync.job.engine.jdbc.Sql;
import dev.sievesync.udf.row.Column;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;

/**
 * What the statements that write to a table must know of its columns.
 *
 * @param identity its identity column, if it has one
 * @param collations each column's, by name; empty unless it is text
 */
record SqlServerTarget(Optional<String> identity, Map<String, String> collations) {
  static SqlServerTarget of(Connection connection, String quotedName) throws SQLException {
    record Facts(String name, boolean identity, String collation) {}
    List<Facts> columns =
        Sql.list(
            connection,
            "SELECT name, is_identity, collation_name FROM sys.columns WHERE object_id ="
                + " OBJECT_ID(?, 'U')",
            row ->
                new Facts(
                    row.getString(1), row.getBoolean(2), requireNonNullElse(row.getString(3), "")),
            quotedName);
    return new SqlServerTarget(
        columns.stream().filter(Facts::identity).map(Facts::name).findFirst(),
        columns.stream().collect(Collectors.toMap(Facts::name, Facts::collation)));
  }

  boolean hasIdentityAmong(List<Column> columns) {
    return identity
        .filter(own -> columns.stream().map(Column::name).anyMatch(own::equalsIgnoreCase))
        .isPresent();
  }

  /** What makes a value compare as the column does, whatever the database's collation is. */
  String collate(String column) {
    String collation =
        collations.containsKey(column)
            ? collations.get(column)
            : collations.entrySet().stream()
                .filter(own -> own.getKey().equalsIgnoreCase(column))
                .map(Map.Entry::getValue)
                .findFirst()
                .orElse("");
    return collation.isEmpty() ? "" : " COLLATE " + collation;
  }
}
