package dev.sievesync.job.engine.sqlserver;

import static java.util.stream.Collectors.joining;

import dev.sievesync.job.engine.destination.IndexDesigner;
import dev.sievesync.job.engine.jdbc.Database;
import dev.sievesync.job.engine.jdbc.Sql;
import dev.sievesync.udf.row.Index;
import dev.sievesync.udf.row.TableName;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Indexes for a SQL Server destination, which cannot index the start of a long value. */
record SqlServerIndexDesigner(Connection connection, Database database) implements IndexDesigner {
  private static final int KEY_BYTES = 1_700;
  private static final int MOST_PARTS = 32;

  @Override
  public Optional<Design> design(Wish wish) {
    List<Index.Part> parts = new ArrayList<>();
    long left = KEY_BYTES;
    for (Index.Part part : wish.parts()) {
      left -= SqlServerTypes.indexBytes(wish.typeOf(part));
      if (left < 0
          || parts.size() == MOST_PARTS
          || parts.stream().map(Index.Part::column).anyMatch(part.column()::equals)) {
        break;
      }
      parts.add(part);
    }
    if (parts.isEmpty() || !wish.index().isOrdinary()) {
      return Optional.empty();
    }
    return Optional.of(
        new Design(
            parts.stream()
                .map(part -> database.quote(part.column()) + (part.descending() ? " DESC" : ""))
                .collect(joining(", ", "(", ")")),
            parts.stream().map(Index.Part::column).toList(),
            parts.stream().noneMatch(Index.Part::descending),
            false,
            List.of(),
            parts.size() == wish.parts().size()
                ? ""
                : "ends before \""
                    + wish.parts().get(parts.size()).column()
                    + "\", which SQL Server cannot add to it"));
  }

  @Override
  public List<String> names(TableName table) throws SQLException {
    return Sql.strings(
        connection,
        "SELECT name FROM sys.indexes WHERE object_id = OBJECT_ID(?, 'U') AND name IS NOT NULL",
        database.qualify(table));
  }

  @Override
  public String create(TableName table, String name, String definition) {
    return "CREATE INDEX %s ON %s %s"
        .formatted(database.quote(name), database.qualify(table), definition);
  }

  @Override
  public String drop(TableName table, String name) {
    return "DROP INDEX " + database.quote(name) + " ON " + database.qualify(table);
  }
}
