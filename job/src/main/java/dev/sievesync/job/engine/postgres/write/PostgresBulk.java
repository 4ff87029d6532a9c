package dev.sievesync.job.engine.postgres.write;

import static java.util.stream.Collectors.joining;

import dev.sievesync.job.engine.destination.BulkWriter;
import dev.sievesync.job.engine.jdbc.Sql;
import dev.sievesync.job.engine.postgres.PostgresDatabase;
import dev.sievesync.udf.row.Column;
import dev.sievesync.udf.row.Kind;
import dev.sievesync.udf.row.Row;
import dev.sievesync.udf.row.TableName;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.function.IntConsumer;
import java.util.stream.Stream;
import org.apache.commons.lang3.math.NumberUtils;

/** Writes with COPY. */
record PostgresBulk(PostgresDatabase database, Connection connection) implements BulkWriter {
  private static final int FIRST_WITH_MERGE = 15;

  private static final String MERGE =
      """
      MERGE INTO %1$s t USING %2$s s ON %4$s
      WHEN MATCHED THEN %5$s
      WHEN NOT MATCHED THEN INSERT (%6$s) OVERRIDING SYSTEM VALUE VALUES (%7$s)
      """;

  /** It takes the same arguments. */
  private static final String INSERT =
      """
      INSERT INTO %1$s (%6$s) OVERRIDING SYSTEM VALUE SELECT %7$s FROM %2$s s
      ON CONFLICT (%3$s) DO %5$s
      """;

  @Override
  public boolean load(TableName table, List<Column> columns, List<Row> rows) throws SQLException {
    return new PostgresLoad(database, connection, table, columns).run(rows);
  }

  /**
   * Rows whose keys are above all in the table, as a counter's are, replace nothing. They need no
   * stage, which saves the server a third of its work on them.
   */
  @Override
  public boolean upsert(TableName table, List<Column> columns, List<String> key, List<Row> rows)
      throws SQLException {
    int column = names(columns).indexOf(key.get(0));
    int firstNew = rows.size();
    if (key.size() == 1 && columns.get(column).type().kind() == Kind.INTEGER) {
      long highest = highest(table, key.get(0));
      while (firstNew > 0 && rows.get(firstNew - 1).longValue(column) > highest) {
        firstNew--;
      }
    }
    return (firstNew == 0 || merge(table, columns, key, rows.subList(0, firstNew)))
        && (firstNew == rows.size() || load(table, columns, rows.subList(firstNew, rows.size())));
  }

  /** A table of the user's may hold the numbers as text, which has another order. */
  private long highest(TableName table, String column) throws SQLException {
    return Sql.list(
            connection,
            "SELECT max(%s) FROM %s".formatted(database.quote(column), database.qualify(table)),
            row ->
                row.getObject(1) instanceof Number number
                    ? NumberUtils.toLong(number.toString(), Long.MAX_VALUE)
                    : Long.MAX_VALUE)
        .get(0);
  }

  /** MERGE finds each row once, where ON CONFLICT first tries to insert it and then locks it. */
  private boolean merge(TableName table, List<Column> columns, List<String> key, List<Row> rows)
      throws SQLException {
    List<String> names = names(columns);
    PostgresStage stage = PostgresStage.open(database, connection, table, names);
    if (!load(stage.name(), columns, rows)) {
      return false;
    }
    // A key may be an identity column, which cannot be set.
    List<String> others = names.stream().filter(name -> !key.contains(name)).toList();
    boolean merges = connection.getMetaData().getDatabaseMajorVersion() >= FIRST_WITH_MERGE;
    String sql =
        (merges ? MERGE : INSERT)
            .formatted(
                database.qualify(table),
                database.qualify(stage.name()),
                database.quoteAll(key),
                sameKey(key),
                others.isEmpty()
                    ? (merges ? "DO NOTHING" : "NOTHING")
                    : "UPDATE SET "
                        + each(others, merges ? "%1$s = s.%1$s" : "%1$s = EXCLUDED.%1$s", ", "),
                database.quoteAll(names),
                each(names, "s.%s", ", "));
    stage.join(rows.size(), () -> run(sql));
    return true;
  }

  @Override
  public boolean update(
      TableName table, List<Column> columns, List<String> key, List<Row> rows, IntConsumer lacking)
      throws SQLException {
    PostgresStage stage = PostgresStage.open(database, connection, table, names(columns));
    if (!load(stage.name(), Stream.concat(columns.stream(), Stream.of(NUMBER)).toList(), rows)) {
      return false;
    }
    List<String> others = names(columns).stream().filter(name -> !key.contains(name)).toList();
    String target = database.qualify(table);
    String staged = database.qualify(stage.name());
    String update =
        "UPDATE %s t SET %s FROM %s s WHERE %s"
            .formatted(target, each(others, "%1$s = s.%1$s", ", "), staged, sameKey(key));
    String absent =
        "SELECT %s FROM %s s WHERE NOT EXISTS (SELECT FROM %s t WHERE %s)"
            .formatted(NUMBER.name(), staged, target, sameKey(key));
    stage
        .join(
            rows.size(),
            () ->
                !others.isEmpty() && run(update) == rows.size()
                    ? List.<Integer>of()
                    : Sql.list(connection, absent, row -> row.getInt(1)))
        .forEach(lacking::accept);
    return true;
  }

  @Override
  public boolean delete(TableName table, List<Column> key, List<Row> keys) throws SQLException {
    PostgresStage stage = PostgresStage.open(database, connection, table, names(key));
    if (!load(stage.name(), key, keys)) {
      return false;
    }
    String sql =
        "DELETE FROM %s t USING %s s WHERE %s"
            .formatted(
                database.qualify(table), database.qualify(stage.name()), sameKey(names(key)));
    stage.join(keys.size(), () -> run(sql));
    return true;
  }

  @Override
  public void keepStages() throws SQLException {
    Sql.execute(connection, "SET " + PostgresStage.KEEP + " = on");
  }

  /** Returns how many rows the statement wrote. */
  private int run(String sql) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      statement.setEscapeProcessing(false);
      return statement.executeUpdate(sql);
    }
  }

  private static List<String> names(List<Column> columns) {
    return columns.stream().map(Column::name).toList();
  }

  private static String sameKey(List<String> key) {
    return each(key, "t.%1$s = s.%1$s", " AND ");
  }

  private static String each(List<String> columns, String template, String separator) {
    return columns.stream()
        .map(column -> template.formatted(PostgresDatabase.quoted(column)))
        .collect(joining(separator));
  }
}
