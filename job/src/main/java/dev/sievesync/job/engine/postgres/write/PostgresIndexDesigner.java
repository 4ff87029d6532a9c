package dev.sievesync.job.engine.postgres.write;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.sievesync.job.engine.destination.IndexDesigner;
import dev.sievesync.job.engine.destination.OnlineIndexes;
import dev.sievesync.job.engine.jdbc.Sql;
import dev.sievesync.job.engine.postgres.PostgresDatabase;
import dev.sievesync.job.engine.postgres.SqlText;
import dev.sievesync.udf.row.Column;
import dev.sievesync.udf.row.ColumnType;
import dev.sievesync.udf.row.Index;
import dev.sievesync.udf.row.Kind;
import dev.sievesync.udf.row.TableName;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;

/**
 * Indexes for a PostgreSQL destination. A B-tree refuses a row that takes over a third of a page.
 */
record PostgresIndexDesigner(
    Connection connection, PostgresDatabase database, DestinationObjects objects)
    implements IndexDesigner {
  private static final int ENTRY_BYTES = 2_680;
  private static final int FIXED_BYTES = 32;
  private static final Pattern SMALL =
      Pattern.compile("inet.?|cidr|macaddr8?|money|oid|interval|timetz");

  @Override
  public Optional<Design> design(Wish wish) throws SQLException {
    Optional<Design> portable =
        wish.index().isOrdinary() && !wish.parts().isEmpty()
            ? Optional.of(portable(wish))
            : Optional.empty();
    String definition = wish.index().definition();
    List<Column> read =
        wish.source().columns().stream()
            .filter(column -> SqlText.columns(definition).contains(column.name()))
            .toList();
    if (!(wish.origin() instanceof PostgresDatabase)
        || definition.isEmpty()
        || !read.stream().allMatch(column -> keepsType(wish, column))) {
      return portable;
    }
    Map<String, String> names = new HashMap<>();
    wish.columns().forEach((name, column) -> names.put(name, column.name()));
    String method = wish.index().method();
    String own = method + SqlText.withColumns(definition.substring(method.length()), names);
    boolean plain = own.replace("\"", "").equals(btree(wish.parts()).replace("\"", ""));
    if ((plain && portable.filter(design -> design.shortfall().isEmpty()).isPresent())
        || (!wish.everywhere() && portable.isPresent())) {
      return portable;
    }
    List<String> prerequisites = new ArrayList<>();
    for (String name : wish.index().extensions()) {
      Optional<DestinationObjects.Extension> extension = objects.extension(name);
      if (extension.isEmpty()) {
        return portable;
      }
      prerequisites.addAll(extension.get().statements());
    }
    List<String> columns =
        plain
            ? wish.parts().stream().map(Index.Part::column).toList()
            : read.stream().map(column -> requireNonNull(names.get(column.name()))).toList();
    return Optional.of(
        new Design(
            own,
            columns,
            plain && wish.parts().stream().noneMatch(Index.Part::descending),
            true,
            prerequisites,
            ""));
  }

  private static boolean keepsType(Wish wish, Column source) {
    Column written = wish.columns().get(source.name());
    return written != null
        && (written.type().name().equals(source.type().name())
            || (written.type().kind() == source.type().kind()
                && source.type().kind() != Kind.OTHER));
  }

  /** A B-tree over as many columns as are sure to fit; if not even the first is, a hash of that. */
  private Design portable(Wish wish) {
    List<Index.Part> fitting = new ArrayList<>();
    long bytes = 0;
    for (Index.Part part : wish.parts()) {
      bytes +=
          requireNonNull(wish.sourceTypes().get(part.column())).stream()
              .mapToLong(PostgresIndexDesigner::mostBytes)
              .max()
              .orElseThrow();
      if (bytes > ENTRY_BYTES) {
        break;
      }
      fitting.add(part);
    }
    if (fitting.isEmpty()) {
      String first = wish.parts().get(0).column();
      return new Design(
          "hash (" + database.quote(first) + ")",
          List.of(first),
          false,
          false,
          List.of(),
          "is a hash index on \"" + first + "\", whose values may be too long for a B-tree");
    }
    return new Design(
        btree(fitting),
        fitting.stream().map(Index.Part::column).toList(),
        fitting.stream().noneMatch(Index.Part::descending),
        false,
        List.of(),
        fitting.size() == wish.parts().size()
            ? ""
            : "ends before \""
                + wish.parts().get(fitting.size()).column()
                + "\", whose values may be too long for a B-tree");
  }

  private String btree(List<Index.Part> parts) {
    return parts.stream()
        .map(part -> database.quote(part.column()) + (part.descending() ? " DESC" : ""))
        .collect(joining(", ", "btree (", ")"));
  }

  private static long mostBytes(ColumnType type) {
    long size = Math.min(type.size(), ENTRY_BYTES);
    return FIXED_BYTES
        + switch (type.kind()) {
          case TEXT, SET -> 4 * size;
          case ENUM -> 4L * type.labels().stream().mapToInt(String::length).max().orElse(0);
          case BINARY, DECIMAL, BITS -> size;
          case JSON, OTHER -> SMALL.matcher(type.name()).matches() ? FIXED_BYTES : ENTRY_BYTES;
          default -> 0;
        };
  }

  @Override
  public List<String> names(TableName table) throws SQLException {
    return Sql.strings(
        connection,
        "SELECT relname FROM pg_index JOIN pg_class ON oid = indexrelid WHERE indrelid ="
            + " to_regclass(?)",
        database.qualify(table));
  }

  @Override
  public String create(TableName table, String name, String definition) {
    return "CREATE INDEX %s ON %s USING %s"
        .formatted(database.quote(name), database.qualify(table), definition);
  }

  @Override
  public Optional<OnlineIndexes> online() {
    return Optional.of(new PostgresOnlineIndexes(connection, database));
  }

  @Override
  public String drop(TableName table, String name) {
    return "DROP INDEX IF EXISTS " + database.qualify(new TableName("", table.namespace(), name));
  }
}
