package dev.sievesync.job.engine.postgres.wal;

import static java.util.stream.Collectors.joining;

import dev.sievesync.job.engine.jdbc.Failures;
import dev.sievesync.job.engine.jdbc.Sql;
import dev.sievesync.job.engine.postgres.PostgresSource;
import dev.sievesync.udf.problem.PlanOutdatedException;
import dev.sievesync.udf.row.TableName;
import java.io.Serializable;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** The publication through which a slot gets the chosen tables, and no others. */
public record Publication(PostgresSource source, String name, List<TableName> tables)
    implements Serializable {
  /** No such table or schema; a table that has left the publication, or is in it already. */
  private static final Set<String> OVERTAKEN = Set.of("42P01", "3F000", "42704", "42710");

  private static final String WHOLE =
      "to_jsonb(r) ->> 'prqual' IS NULL AND to_jsonb(r) ->> 'prattrs' IS NULL";
  private static final String AMONG = "prrelid = ANY (?::oid[])";

  /** From this version on, a table may be impossible to update unless they are published. */
  private static final int PUBLISHES_GENERATED_COLUMNS = 18;

  static boolean canSendGeneratedColumns(Connection connection) throws SQLException {
    return connection.getMetaData().getDatabaseMajorVersion() >= PUBLISHES_GENERATED_COLUMNS;
  }

  String createStatement(Connection connection) throws SQLException {
    return "CREATE PUBLICATION %s%s WITH (publish_via_partition_root = true%s)"
        .formatted(
            name,
            tables.isEmpty() ? "" : " FOR TABLE " + list(tables),
            canSendGeneratedColumns(connection) ? ", publish_generated_columns = stored" : "");
  }

  String generatedColumnsStatement() {
    return "ALTER PUBLICATION %s SET (publish_generated_columns = stored)".formatted(name);
  }

  /** Whether it could send stored generated columns and does not, as after an upgrade. */
  boolean omitsGeneratedColumns(Connection connection) throws SQLException {
    return canSendGeneratedColumns(connection)
        && Sql.exists(
            connection,
            "SELECT 1 FROM pg_publication WHERE pubname = ? AND pubgencols <> 's'",
            name);
  }

  /** Returns whether it had to be altered for that, and could be. */
  boolean sendGeneratedColumns(Connection connection) throws SQLException {
    boolean due = omitsGeneratedColumns(connection) && mayAlter(connection);
    if (due) {
      Sql.execute(connection, generatedColumnsStatement());
    }
    return due;
  }

  /** Unlike SET TABLE, these neither lock the other tables nor need their owner. */
  List<String> statements(List<TableName> leaving, List<TableName> joining) {
    List<String> statements = new ArrayList<>();
    if (!leaving.isEmpty()) {
      statements.add("ALTER PUBLICATION %s DROP TABLE %s".formatted(name, list(leaving)));
    }
    if (!joining.isEmpty()) {
      statements.add("ALTER PUBLICATION %s ADD TABLE %s".formatted(name, list(joining)));
    }
    return statements;
  }

  /** Without ONLY, a descendant that has not been checked could be published too. */
  private String list(Collection<TableName> names) {
    return names.stream().map(table -> "ONLY " + source.qualify(table)).collect(joining(", "));
  }

  void create(Connection connection) throws SQLException {
    if (!isCurrent(connection)) {
      publish("DROP PUBLICATION IF EXISTS " + name, createStatement(connection));
    }
    sendGeneratedColumns(connection);
  }

  /**
   * A dropped table leaves the publication by itself; a renamed one stays until this. Another
   * user's publication may keep tables that the job does not take, whose changes it passes over.
   */
  void update(Connection connection) throws SQLException {
    sendGeneratedColumns(connection);
    Set<TableName> staying = new HashSet<>(publishedWhole(connection));
    staying.retainAll(Set.copyOf(tables));
    List<TableName> leaving =
        mayAlter(connection)
            ? select(connection, "true", name).stream()
                .filter(table -> !staying.contains(table))
                .toList()
            : List.of();
    List<String> statements =
        statements(leaving, tables.stream().filter(table -> !staying.contains(table)).toList());
    if (!statements.isEmpty()) {
      publish(statements.toArray(String[]::new));
    }
  }

  /** Publishing a table waits for its DDL and its vacuum. */
  private void publish(String... statements) throws SQLException {
    try (Connection connection = source.connect()) {
      Sql.execute(Sql.untimed(connection), statements);
    } catch (SQLException e) {
      if (OVERTAKEN.contains(Failures.stateOf(e))) {
        throw new PlanOutdatedException("A table was dropped or renamed at the source");
      }
      throw e;
    }
  }

  /** Whether it sends every change of exactly these tables. Their owner may have made it. */
  boolean isCurrent(Connection connection) throws SQLException {
    return sendsEveryKindOfChange(connection)
        && publishedWhole(connection).equals(Set.copyOf(tables));
  }

  boolean sendsEveryKindOfChange(Connection connection) throws SQLException {
    return Sql.exists(
        connection,
        "SELECT 1 FROM pg_publication WHERE pubname = ? AND pubinsert AND pubupdate AND pubdelete"
            + " AND pubtruncate AND pubviaroot",
        name);
  }

  /** The tables that it holds with no row filter or column list, which older servers lack. */
  Set<TableName> publishedWhole(Connection connection) throws SQLException {
    return select(connection, WHOLE, name);
  }

  /** Of the tables in an array of oids. */
  Set<TableName> publishedWhole(Connection connection, String oids) throws SQLException {
    return select(connection, AMONG + " AND " + WHOLE, name, oids);
  }

  Set<TableName> published(Connection connection, String oids) throws SQLException {
    return select(connection, AMONG, name, oids);
  }

  private Set<TableName> select(Connection connection, String condition, Object... parameters)
      throws SQLException {
    return Set.copyOf(
        Sql.list(
            connection,
            """
            SELECT nspname, relname FROM pg_publication p
            JOIN pg_publication_rel r ON prpubid = p.oid
            JOIN pg_class c ON c.oid = prrelid JOIN pg_namespace n ON n.oid = relnamespace
            WHERE pubname = ? AND
            """
                + condition,
            row -> new TableName(source.name(), row.getString(1), row.getString(2)),
            parameters));
  }

  public boolean mayAlter(Connection connection) throws SQLException {
    return isOwned(connection).orElse(false);
  }

  boolean exists(Connection connection) throws SQLException {
    return isOwned(connection).isPresent();
  }

  /** Empty if it does not exist. A session that is read only cannot act as its owner. */
  private Optional<Boolean> isOwned(Connection connection) throws SQLException {
    return Sql.first(
        connection,
        "SELECT pg_has_role(pubowner, 'USAGE') AND NOT"
            + " current_setting('transaction_read_only')::boolean FROM pg_publication WHERE pubname"
            + " = ?",
        row -> row.getBoolean(1),
        name);
  }

  /** Says what was removed, if there was anything. */
  Optional<String> drop(Connection connection) throws SQLException {
    Optional<Boolean> owned = isOwned(connection);
    if (owned.orElse(false)) {
      Sql.execute(connection, "DROP PUBLICATION " + name);
      return Optional.of("publication " + name);
    }
    return owned.map(
        unused ->
            "job's use of its publication, which another user owns. Have them run: DROP PUBLICATION"
                + " "
                + name);
  }
}
