package dev.sievesync.job.testing;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sievesync.job.engine.Engine;
import dev.sievesync.job.engine.jdbc.Sql;
import dev.sievesync.job.engine.source.ChangeLog;
import dev.sievesync.job.engine.source.LogEvent;
import dev.sievesync.job.engine.source.LogPosition;
import dev.sievesync.job.engine.source.LogReader;
import dev.sievesync.job.engine.source.LoggedTable;
import dev.sievesync.job.engine.source.SourceDatabase;
import dev.sievesync.udf.row.Row;
import dev.sievesync.udf.row.TableName;
import dev.sievesync.udf.row.TableSchema;
import java.sql.Connection;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/** A table with a column for each of many types, and awkward values in them. */
public final class TypeTable {
  private final Side source;
  private final List<List<String>> columns;

  /** Each line of {@code types} is a type and then its values, in SQL, with " | " between. */
  public TypeTable(Side source, String types) {
    this.source = source;
    this.columns = types.lines().map(line -> List.of(line.split(" \\| "))).toList();
    source.execute(
        "CREATE TABLE types (id int PRIMARY KEY, "
            + each(i -> "c" + i + " " + columns.get(i).get(0))
            + ")");
  }

  /** The last row is all NULL. */
  public void insert(int firstId) {
    int longest = columns.stream().mapToInt(List::size).max().orElseThrow();
    for (int row = 1; row <= longest; row++) {
      int place = row;
      source.execute(
          "INSERT INTO types (id, %s) VALUES (%d, %s)"
              .formatted(each(i -> "c" + i), firstId + row, each(i -> value(i, place))));
    }
  }

  private String value(int column, int place) {
    if (isGenerated(column)) {
      return "DEFAULT";
    }
    return place < columns.get(column).size() ? columns.get(column).get(place) : "NULL";
  }

  private boolean isGenerated(int column) {
    return columns.get(column).get(0).toLowerCase(Locale.ROOT).contains(" as (");
  }

  /** Adds so many of each row in one transaction that the sink takes its way for large commits. */
  public void multiply() {
    String stored =
        IntStream.range(0, columns.size())
            .filter(i -> !isGenerated(i))
            .mapToObj(i -> "c" + i)
            .collect(joining(", "));
    source.execute(
        "BEGIN",
        "INSERT INTO types (id, %1$s) SELECT -id - 1000 * n, %1$s FROM types, %2$s"
            .formatted(stored, source.engine.series(250)),
        "UPDATE types SET id = -id WHERE id = 1",
        "UPDATE types SET id = 1 WHERE id = 2",
        "COMMIT");
  }

  /** {@code item} gets a column's name and type. */
  public String select(BiFunction<String, String, String> item) {
    return "SELECT id, " + each(i -> item.apply("c" + i, columns.get(i).get(0))) + " FROM types";
  }

  /** Filters and the record of owners compare values from the two, so equal is not enough. */
  public void assertLogSpellsValuesAsTheCopyDoes(Engine engine) throws Exception {
    SourceDatabase database =
        engine.source(Servers.endpoint("source", source.server, source.catalog), source.catalog);
    try (Connection connection = database.connect()) {
      TableName name = new TableName(source.catalog, source.namespace, "types");
      TableSchema table = database.catalog(connection).describe(name).orElseThrow();
      ChangeLog log =
          database.changeLog(
              "sievesync_types",
              List.of(
                  new LoggedTable(
                      table,
                      Set.copyOf(table.columnNames()),
                      Set.copyOf(table.columnNames()),
                      Set.of("id"))));
      LogPosition start = log.create(notice -> {});
      insert(1000);
      List<Row> copied =
          Sql.list(
              connection,
              "SELECT "
                  + database.rowSelect().selectList(table.columns())
                  + " FROM "
                  + database.qualify(name)
                  + " WHERE id > 1000 ORDER BY id",
              row -> database.rowSelect().readRow(row, table.columns()));
      assertThat(read(log.reader(start, List.of(start)), copied.size()))
          .containsExactlyElementsOf(copied);
      log.drop();
    }
  }

  private static List<Row> read(LogReader reader, int count) throws Exception {
    List<Row> rows = new ArrayList<>();
    reader.run(
        new LogReader.Listener() {
          @Override
          public void accept(LogEvent event) {
            if (event instanceof LogEvent.RowChange change
                && rows.add(change.after())
                && rows.size() == count) {
              reader.stop();
            }
          }

          @Override
          public void abandon(TableName table, String cause) {
            throw new AssertionError(cause);
          }
        });
    return rows;
  }

  private String each(IntFunction<String> text) {
    return IntStream.range(0, columns.size()).mapToObj(text).collect(joining(", "));
  }
}
