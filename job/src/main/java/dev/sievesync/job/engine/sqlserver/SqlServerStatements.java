package dev.sievesync.job.engine.sqlserver;

import static java.util.stream.Collectors.joining;

import dev.sievesync.job.engine.jdbc.Database;
import dev.sievesync.udf.row.Column;
import dev.sievesync.udf.row.Kind;
import dev.sievesync.udf.row.TableName;
import java.util.Collections;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;

/** The T-SQL that writes some rows to a table, with one parameter for each of their values. */
record SqlServerStatements(
    Database database, TableName table, SqlServerTarget target, List<Column> columns) {
  /** Keys of these kinds can be equal and yet differ in their bytes. */
  private static final Set<Kind> STRINGS =
      EnumSet.of(Kind.TEXT, Kind.BINARY, Kind.ENUM, Kind.SET, Kind.JSON, Kind.OTHER);

  String insert(int rows) {
    return "INSERT INTO %s (%s) %s".formatted(database.qualify(table), each("%s"), values(rows));
  }

  /** A key may be an identity column, which cannot be set. */
  String upsert(List<String> key, int rows) {
    String assignments =
        columns.stream()
            .filter(
                column -> !key.contains(column.name()) || STRINGS.contains(column.type().kind()))
            .map(column -> "%1$s = s.%1$s".formatted(database.quote(column.name())))
            .collect(joining(", "));
    return merge(
        key, rows, assignments.isEmpty() ? "" : " WHEN MATCHED THEN UPDATE SET " + assignments);
  }

  String insertIfAbsent(List<String> key, int rows) {
    return merge(key, rows, "");
  }

  /** It has no HOLDLOCK, whose range locks would make the writers of neighbouring keys deadlock. */
  private String merge(List<String> key, int rows, String whenMatched) {
    return "MERGE INTO %s AS t USING (%s) AS s (%s) ON %s%s WHEN NOT MATCHED THEN INSERT (%3$s) VALUES (%s);"
        .formatted(
            database.qualify(table),
            values(rows),
            each("%s"),
            key.stream()
                .map(
                    column ->
                        "t.%1$s = s.%1$s%2$s"
                            .formatted(database.quote(column), target.collate(column)))
                .collect(joining(" AND ")),
            whenMatched,
            each("s.%s"));
  }

  private String values(int rows) {
    return "VALUES " + String.join(", ", Collections.nCopies(rows, "(" + each("?") + ")"));
  }

  private String each(String template) {
    return columns.stream()
        .map(column -> template.formatted(database.quote(column.name())))
        .collect(joining(", "));
  }
}
