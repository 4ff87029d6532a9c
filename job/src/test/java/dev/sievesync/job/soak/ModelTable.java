package dev.sievesync.job.soak;

import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A source table with the key {@code id}, and random statements that suit its columns. */
final class ModelTable {

  /** What a column holds. Each has a ladder of ever wider types. */
  private enum Family {
    NUMBER,
    TEXT,
    MONEY,
    DAY,
    LABEL
  }

  private record Field(String name, Family family, int rung, boolean nullable) {}

  final String name;
  private final Random random;
  private final boolean onMySql;
  private final int firstId;
  private final List<Field> fields = new ArrayList<>();
  private int nextId;
  private int names;

  ModelTable(String name, int firstId, boolean onMySql, Random random) {
    this.name = name;
    this.firstId = firstId;
    this.nextId = firstId;
    this.onMySql = onMySql;
    this.random = random;
    fields.add(new Field("a", Family.TEXT, 0, false));
    fields.add(new Field("b", Family.NUMBER, 0, true));
  }

  /** {@code others} are columns that no DDL touches. */
  String create(String others) {
    return "CREATE TABLE %s (%s, %s)"
        .formatted(
            name,
            others,
            fields.stream()
                .map(field -> field.name + " " + definition(field))
                .collect(joining(", ")));
  }

  List<String> columns() {
    return Stream.concat(Stream.of("id"), fields.stream().map(Field::name)).toList();
  }

  String insert() {
    return Stream.generate(
            () ->
                fields.stream().map(this::value).collect(joining(", ", "(" + nextId++ + ", ", ")")))
        .limit(4)
        .collect(
            joining(
                ", ",
                "INSERT INTO %s (%s) VALUES ".formatted(name, String.join(", ", columns())),
                ""));
  }

  /** The newest rows are never deleted, so that there is something to compare. */
  String write() {
    int id = firstId + random.nextInt(nextId - firstId);
    Field field = pick();
    return switch (random.nextInt(4)) {
      case 0 -> insert();
      case 1 -> "DELETE FROM %s WHERE id %% 7 = %d AND id < %d".formatted(name, id % 7, nextId - 4);
      default ->
          "UPDATE %s SET %s = %s WHERE id %% 5 = %d"
              .formatted(name, field.name, value(field), id % 5);
    };
  }

  /**
   * DDL that needs no new copy.
   *
   * @param choices how many of the kinds it chooses from: the first four suit shards, and the first
   *     five never put a new column in the place of a dropped one in one statement
   */
  List<String> alter(long seed, int choices) {
    Random draw = new Random(seed);
    int index = draw.nextInt(fields.size());
    Field field = fields.get(index);
    int choice = draw.nextInt(choices);
    if (fields.size() < 3 || (choice == 0 && fields.size() < 9)) {
      return add("c" + names++, draw);
    }
    switch (choice) {
      case 0, 1 -> {
        fields.remove(index);
        return alter("DROP COLUMN " + field.name);
      }
      case 2 -> {
        return alter(rename(index, "c" + names++));
      }
      case 3 -> {
        // On PostgreSQL, a wider integer is a rewrite, which could have had USING.
        boolean widens = field.family != Family.NUMBER || onMySql;
        Field wider = new Field(field.name, field.family, field.rung + (widens ? 1 : 0), true);
        fields.set(index, wider);
        return onMySql
            ? alter(
                "MODIFY "
                    + field.name
                    + " "
                    + definition(wider)
                    + " COMMENT 'it''s'"
                    + position(draw, field))
            : alter(
                "ALTER %1$s TYPE %2$s, ALTER %1$s DROP NOT NULL"
                    .formatted(field.name, type(wider)));
      }
      case 4 -> {
        return alter("ALTER COLUMN " + field.name + " SET DEFAULT " + constant(field, draw));
      }
      case 5 -> {
        fields.remove(index);
        return concat(alter("DROP COLUMN " + field.name), add(field.name, draw));
      }
      case 6 -> {
        return concat(alter(rename(index, "c" + names++)), add(field.name, draw));
      }
      default -> {
        int other = (index + 1) % fields.size();
        String otherName = fields.get(other).name;
        return Stream.of(
                rename(index, "spare"), rename(other, field.name), rename(index, otherName))
            .flatMap(clause -> alter(clause).stream())
            .toList();
      }
    }
  }

  /** DDL after which no log tells the old rows' values. */
  List<String> alterBeyondTheLog() {
    String column = "c" + names++;
    fields.add(new Field(column, Family.NUMBER, 2, true));
    if (!onMySql) {
      return random.nextBoolean()
          ? alter("ADD " + column + " int DEFAULT floor(random() * 100)")
          : concat(
              alter("ADD " + column + " int DEFAULT 3"),
              alter("ALTER %1$s TYPE int USING %1$s + id".formatted(column)));
    }
    return concat(
        alter("ADD " + column + " decimal(5,1) DEFAULT 2.5"),
        alter("MODIFY " + column + " mediumint unsigned"));
  }

  private List<String> add(String column, Random draw) {
    Family[] families = Family.values();
    Family family = families[draw.nextInt(families.length - (onMySql ? 0 : 1))];
    boolean hasDefault = draw.nextBoolean();
    Field field = new Field(column, family, 0, !hasDefault || draw.nextBoolean());
    List<String> added =
        alter(
            "ADD COLUMN %s %s%s%s"
                .formatted(
                    column,
                    definition(field),
                    hasDefault ? " DEFAULT " + constant(field, draw) : "",
                    position(draw, field)));
    fields.add(field);
    // On PostgreSQL, the next VACUUM FULL would touch such a column just as USING does.
    return hasDefault && !field.nullable && draw.nextBoolean() && onMySql
        ? concat(added, alter("ALTER COLUMN " + column + " DROP DEFAULT"))
        : added;
  }

  private String position(Random draw, Field moved) {
    String after = fields.get(draw.nextInt(fields.size())).name;
    List<String> places = List.of("", " FIRST", after.equals(moved.name) ? "" : " AFTER " + after);
    return onMySql ? places.get(draw.nextInt(places.size())) : "";
  }

  private String rename(int index, String to) {
    Field field = fields.set(index, withName(fields.get(index), to));
    return "RENAME COLUMN " + field.name + " TO " + to;
  }

  private static Field withName(Field field, String name) {
    return new Field(name, field.family, field.rung, field.nullable);
  }

  private List<String> alter(String clause) {
    return List.of("ALTER TABLE " + name + " " + clause);
  }

  private static List<String> concat(List<String> first, List<String> second) {
    return Stream.concat(first.stream(), second.stream()).toList();
  }

  private String definition(Field field) {
    return type(field) + (field.nullable ? " NULL" : " NOT NULL");
  }

  private String type(Field field) {
    int rung = field.rung;
    return switch (field.family) {
      case NUMBER ->
          onMySql
              ? List.of("tinyint unsigned", "smallint", "int", "bigint").get(Math.min(rung, 3))
              : "int";
      case TEXT -> rung > 2 ? "text" : "varchar(" + 12 * (1 + 5 * rung) + ")";
      case MONEY -> "decimal(%d,2)".formatted(6 + Math.min(rung, 30));
      case DAY -> "date";
      // A new label comes first, which gives the others new numbers.
      case LABEL ->
          IntStream.rangeClosed(-rung, 1)
              .mapToObj(label -> "'l" + (1 - label) + "'")
              .collect(joining(",", "enum(", ")"));
    };
  }

  private Field pick() {
    return fields.get(random.nextInt(fields.size()));
  }

  private String value(Field field) {
    if (field.nullable && random.nextInt(5) == 0) {
      return "NULL";
    }
    return field.family == Family.TEXT && field.rung > 0
        ? "'longer than twelve " + random.nextInt(100) + "'"
        : constant(field, random);
  }

  private String constant(Field field, Random draw) {
    int number = draw.nextInt(256);
    return switch (field.family) {
      case NUMBER -> Integer.toString(number);
      case TEXT -> onMySql && field.rung > 2 ? "NULL" : "'o''é " + number + "'";
      case MONEY -> "-" + number + ".5";
      case DAY -> "'2024-02-%02d'".formatted(1 + number % 29);
      case LABEL -> "'l" + number % (field.rung + 2) + "'";
    };
  }
}
