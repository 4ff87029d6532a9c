package dev.sievesync.job.soak;

import static java.util.stream.Collectors.joining;

import dev.sievesync.job.testing.Side;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;

/** Seeded DDL, mostly on the table {@code scratch}. */
final class SchemaChanges {
  private final Side source;
  private final Random random;
  private final List<String> columns = new ArrayList<>();
  private final List<String> tables = new ArrayList<>();
  private int count;

  SchemaChanges(Side source, Random random) {
    this.source = source;
    this.random = random;
  }

  int count() {
    return count;
  }

  void apply() {
    String fresh = "x" + ++count;
    int kind = random.nextInt(9);
    switch (kind < 4 && columns.isEmpty() ? 0 : kind) {
      case 0 -> {
        source.execute(
            "ALTER TABLE scratch ADD COLUMN %s int NOT NULL DEFAULT %d".formatted(fresh, count));
        columns.add(fresh);
      }
      case 1 -> source.execute("ALTER TABLE scratch DROP COLUMN " + columns.remove(0));
      case 2 ->
          source.execute(
              "ALTER TABLE scratch RENAME COLUMN %s TO %s".formatted(columns.set(0, fresh), fresh));
      case 3 -> source.execute(source.engine.retype("scratch", columns.get(0), "decimal(9,2)"));
      case 4 ->
          source.execute(
              "TRUNCATE TABLE " + List.of("scratch", "shard1", "bag").get(random.nextInt(3)));
      case 5 -> {
        source.execute(
            "CREATE TABLE work_" + fresh + " (id int PRIMARY KEY, n int)",
            "INSERT INTO work_" + fresh + " SELECT id, -n FROM scratch",
            "ALTER TABLE scratch RENAME TO work_old_" + fresh,
            "ALTER TABLE work_" + fresh + " RENAME TO scratch");
        columns.clear();
      }
      default -> {
        source.execute(
            "CREATE TABLE " + fresh + " (id int PRIMARY KEY)",
            "INSERT INTO " + fresh + " VALUES (" + count + ")");
        tables.add(fresh);
      }
    }
  }

  /** A query for each table that the changes have altered or made. */
  List<String> queries() {
    return Stream.concat(
            Stream.of(
                Stream.concat(Stream.of("id", "n"), columns.stream())
                    .collect(joining(", ", "SELECT ", " FROM scratch"))),
            tables.stream().map(table -> "SELECT * FROM " + table))
        .toList();
  }
}
