package dev.sievesync.job.engine.sqlserver;

import dev.sievesync.job.engine.jdbc.Sql;
import dev.sievesync.udf.row.TableName;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** What keeps a job from writing to a SQL Server database or table, each with its remedy. */
record SqlServerChecks(Connection connection, SqlServerDatabase database) {

  private static final List<String> WRITING = List.of("SELECT", "INSERT", "UPDATE", "DELETE");

  static String readCommittedSnapshot(String database) {
    return "ALTER DATABASE "
        + SqlServerDatabase.quoted(database)
        + " SET READ_COMMITTED_SNAPSHOT ON";
  }

  /** A job reads its tables and its ledger while its own writers hold rows of them. */
  List<String> settings() throws SQLException {
    List<String> problems = new ArrayList<>();
    String setting = "SELECT 1 FROM sys.databases WHERE name = ? AND ";
    if (Sql.exists(connection, setting + "is_read_committed_snapshot_on = 0", database.name())) {
      problems.add(
          "destination: in the database %s readers wait for writers, so the job could wait for itself. With no other session in it, run: %s;"
              .formatted(database.name(), readCommittedSnapshot(database.name())));
    }
    if (Sql.exists(connection, setting + "delayed_durability_desc = 'FORCED'", database.name())) {
      problems.add(
          "destination: the database %s can lose a commit in a crash, and the source forgets what is committed. Run: ALTER DATABASE %s SET DELAYED_DURABILITY = ALLOWED;"
              .formatted(database.name(), database.quote(database.name())));
    }
    return problems;
  }

  List<String> toCreateDatabase() throws SQLException {
    return lacking("DATABASE", "master", List.of("CREATE DATABASE")).isEmpty()
        ? List.of()
        : List.of(
            "destination: the database %s does not exist, and the user may not create it. Run: CREATE DATABASE %s; %s;"
                .formatted(
                    database.name(),
                    database.quote(database.name()),
                    readCommittedSnapshot(database.name())));
  }

  /** Whoever creates a schema owns it. */
  List<String> toWrite(TableName table) throws SQLException {
    List<String> grants = new ArrayList<>();
    if (Sql.exists(
        connection,
        "SELECT 1 FROM sys.tables WHERE object_id = OBJECT_ID(?, 'U')",
        database.qualify(table))) {
      grants.addAll(lacking("OBJECT", database.qualify(table), toUse(table)));
    } else if (Sql.exists(
        connection, "SELECT 1 FROM sys.schemas WHERE name = ?", table.namespace())) {
      grants.addAll(lacking("DATABASE", database.quote(database.name()), List.of("CREATE TABLE")));
      grants.addAll(
          lacking(
              "SCHEMA",
              database.quote(table.namespace()),
              Stream.concat(Stream.of("ALTER", "REFERENCES"), WRITING.stream()).toList()));
    } else {
      grants.addAll(
          lacking(
              "DATABASE",
              database.quote(database.name()),
              List.of("CREATE SCHEMA", "CREATE TABLE")));
    }
    return grants.isEmpty()
        ? List.of()
        : List.of(
            "destination: the user may not create and write tables in %s. Run: %s"
                .formatted(table.namespace(), String.join(" ", grants)));
  }

  /**
   * Writing an identity takes ALTER. Without that or VIEW DEFINITION, defaults and index filters
   * look absent.
   */
  private List<String> toUse(TableName table) throws SQLException {
    boolean alters =
        !identities(table).isEmpty()
            || lacking("OBJECT", database.qualify(table), List.of("ALTER")).isEmpty();
    return Stream.concat(WRITING.stream(), Stream.of(alters ? "ALTER" : "VIEW DEFINITION"))
        .toList();
  }

  private List<String> identities(TableName table) throws SQLException {
    return Sql.strings(
        connection,
        "SELECT name FROM sys.columns WHERE object_id = OBJECT_ID(?, 'U') AND is_identity = 1",
        database.qualify(table));
  }

  /** The GRANT of those permissions that the user lacks, if any. */
  private List<String> lacking(String kind, String securable, List<String> permissions)
      throws SQLException {
    List<String> lacking = new ArrayList<>();
    for (String permission : permissions) {
      if (!Sql.string(connection, "SELECT HAS_PERMS_BY_NAME(?, ?, ?)", securable, kind, permission)
          .equals("1")) {
        lacking.add(permission);
      }
    }
    return lacking.isEmpty()
        ? List.of()
        : List.of(
            "GRANT %s ON %s::%s TO %s;"
                .formatted(
                    String.join(", ", lacking),
                    kind,
                    securable,
                    database.quote(Sql.string(connection, "SELECT USER_NAME()"))));
  }

  List<String> obstacles(TableName table, Predicate<String> isWritten, Predicate<String> isInKey)
      throws SQLException {
    String name = database.qualify(table);
    String columns = "SELECT name FROM sys.columns WHERE object_id = OBJECT_ID(?, 'U') AND ";
    String generated =
        "(is_computed = 1 OR generated_always_type <> 0 OR TYPE_NAME(user_type_id) = 'timestamp')";
    List<String> found = new ArrayList<>();
    Sql.strings(connection, columns + generated, name).stream()
        .filter(isWritten)
        .map(
            column ->
                "\"%s\" is generated, so it cannot take the source's values. Make it a plain column, or list it under ColumnExcludes."
                    .formatted(column))
        .forEach(found::add);
    Sql.strings(
            connection,
            columns
                + "is_nullable = 0 AND default_object_id = 0 AND is_identity = 0 AND NOT "
                + generated,
            name)
        .stream()
        .filter(isWritten.negate())
        .map(
            column ->
                "\"%s\" needs a value, and the job writes none. Give it a default, or run: ALTER TABLE %s DROP COLUMN %s;"
                    .formatted(column, name, database.quote(column)))
        .forEach(found::add);
    identities(table).stream()
        .filter(isWritten)
        .filter(isInKey.negate())
        .map(
            column ->
                "\"%s\" is an identity outside the key, which cannot be updated. Make it a plain column, or list it under ColumnExcludes."
                    .formatted(column))
        .forEach(found::add);
    found.addAll(
        Sql.list(
            connection,
            "SELECT name FROM sys.indexes WHERE object_id = OBJECT_ID(?, 'U') AND ignore_dup_key ="
                + " 1",
            row ->
                "the index %s has IGNORE_DUP_KEY, which skips rows silently. Make it again without that."
                    .formatted(row.getString(1)),
            name));
    found.addAll(
        Sql.list(
            connection,
            """
            SELECT name, OBJECT_SCHEMA_NAME(parent_object_id), OBJECT_NAME(parent_object_id) FROM sys.foreign_keys
            WHERE is_disabled = 0 AND OBJECT_ID(?, 'U') IN (parent_object_id, referenced_object_id)
            """,
            row ->
                "rows are written in no order that the foreign key %s would accept. Run: ALTER TABLE %s NOCHECK CONSTRAINT %s;"
                    .formatted(
                        row.getString(1),
                        database.qualify(new TableName("", row.getString(2), row.getString(3))),
                        database.quote(row.getString(1))),
            name));
    return found;
  }
}
