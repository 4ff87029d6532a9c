package dev.sievesync.job.testing.filter;

import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;

/**
 * A table of values at which comparisons tend to go wrong, keyed by {@code id}, and the words of
 * which {@link RandomConditions} makes conditions over it.
 *
 * @param setUp what to run once in the database, before {@link #create}
 * @param literals what each group is compared with, besides its columns' own values
 * @param expressions ways to wrap a value of a group; {@code $} is the value, {@code ?} another
 * @param predicates tests that only this engine has, written in the same way
 * @param textTests tests of how a value of any type is printed
 * @param comparisons the engine's operators that compare any two values
 * @param junctions the engine's operators that join two conditions
 */
public record AwkwardTable(
    List<String> setUp,
    List<AwkwardColumn> columns,
    Map<Group, List<String>> literals,
    Map<Group, List<String>> expressions,
    Map<Group, List<String>> predicates,
    List<String> textTests,
    List<String> comparisons,
    List<String> junctions) {

  /** Columns that can be compared with one another. */
  public enum Group {
    NUMBER,
    TEXT,
    DATE,
    TIME,
    BOOLEAN,
    /** Compared only with its own values. */
    OTHER
  }

  /** A column and the SQL literals that its rows hold. */
  public record AwkwardColumn(String name, String declaration, Group group, List<String> values) {}

  static AwkwardColumn column(String name, String declaration, Group group, String values) {
    return new AwkwardColumn(name, declaration, group, list(values));
  }

  static List<String> list(String partedBySemicolons) {
    return List.of(partedBySemicolons.strip().split(";\\s*", -1));
  }

  public String create(String table) {
    return columns.stream()
        .map(column -> column.name() + " " + column.declaration())
        .collect(joining(", ", "CREATE TABLE " + table + " (id int PRIMARY KEY, ", ")"));
  }

  /** Inserts rows with the ids from {@code firstId} on. Some sixty in a row hold every value. */
  public String insert(String table, int firstId, int count, Random random) {
    return IntStream.range(firstId, firstId + count)
        .mapToObj(id -> row(id, random))
        .collect(joining(", ", "INSERT INTO " + table + " VALUES ", ""));
  }

  /** Gives one column of a row another value. */
  public String update(String table, int id, Random random) {
    AwkwardColumn column = columns.get(random.nextInt(columns.size()));
    return "UPDATE %s SET %s = %s WHERE id = %s"
        .formatted(table, column.name(), anyValue(column, random), id);
  }

  private String row(int id, Random random) {
    List<String> values = new ArrayList<>(List.of(Integer.toString(id)));
    for (AwkwardColumn column : columns) {
      values.add(id < column.values().size() ? column.values().get(id) : anyValue(column, random));
    }
    return "(" + String.join(", ", values) + ")";
  }

  private static String anyValue(AwkwardColumn column, Random random) {
    return random.nextInt(8) == 0 && !column.declaration().contains("NOT NULL")
        ? "NULL"
        : column.values().get(random.nextInt(column.values().size()));
  }
}
