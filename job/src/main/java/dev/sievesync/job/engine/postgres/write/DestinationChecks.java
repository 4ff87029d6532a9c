package dev.sievesync.job.engine.postgres.write;

import dev.sievesync.job.engine.jdbc.Sql;
import dev.sievesync.job.engine.postgres.Administration;
import dev.sievesync.job.engine.postgres.PostgresDatabase;
import dev.sievesync.udf.row.Column;
import dev.sievesync.udf.row.TableName;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;

/** What keeps the user from making a table at the destination, or from writing to it. */
record DestinationChecks(
    Connection connection,
    PostgresDestination database,
    PostgresDesigner designer,
    boolean databaseExists) {
  /** The usual case in one query. The checks below say what is amiss, and take six. */
  private static final String IS_WRITABLE =
      """
      SELECT 1 FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace
      WHERE nspname = ?::text AND relname = ?::text AND has_schema_privilege(n.oid, 'USAGE')
        AND has_table_privilege(c.oid, 'SELECT') AND has_table_privilege(c.oid, 'INSERT')
        AND has_table_privilege(c.oid, 'UPDATE') AND has_table_privilege(c.oid, 'DELETE')
        AND NOT pg_is_in_recovery() AND current_setting('transaction_read_only') = 'off'
      """;

  List<String> privilegeProblems(TableName table) throws SQLException {
    if (databaseExists && Sql.exists(connection, IS_WRITABLE, table.namespace(), table.name())) {
      return List.of();
    }
    List<String> found = new ArrayList<>(missingGrants(table));
    if (Sql.exists(connection, "SELECT 1 WHERE pg_is_in_recovery()")) {
      found.add("destination: the server is a standby. Name the primary in the URL.");
    } else if (databaseExists) {
      found.addAll(
          unless(
              "SELECT 1 WHERE current_setting('transaction_read_only') = 'off'",
              "the user's sessions are read only. If they need not be, run: "
                  + new Administration(connection)
                      .roleDefault("default_transaction_read_only", "off")));
    }
    return found;
  }

  private List<String> missingGrants(TableName table) throws SQLException {
    String user = PostgresDatabase.currentUser(connection);
    String schema = database.quote(table.namespace());
    if (!databaseExists) {
      return unless(
          "SELECT 1 FROM pg_roles WHERE rolname = current_user AND (rolcreatedb OR rolsuper)",
          "the database %s does not exist, and the user may not create it. Run: CREATE DATABASE %s OWNER %s;"
              .formatted(database.name(), database.quote(database.name()), user));
    }
    if (!designer.namespaceExists(table.namespace())) {
      return unless(
          "SELECT 1 WHERE has_database_privilege(current_database(), 'CREATE')",
          "the user may not create the schema %s. Run: CREATE SCHEMA %s AUTHORIZATION %s;"
              .formatted(schema, schema, user));
    }
    if (!Sql.exists(connection, PostgresDesigner.OID, table.namespace(), table.name())) {
      return unless(
          "SELECT 1 WHERE has_schema_privilege(?, 'CREATE') AND has_schema_privilege(?, 'USAGE')",
          "the user may not create tables in %s. Run: GRANT USAGE, CREATE ON SCHEMA %s TO %s;"
              .formatted(schema, schema, user),
          table.namespace(),
          table.namespace());
    }
    return unless(
        "SELECT 1 FROM unnest('{SELECT,INSERT,UPDATE,DELETE}'::text[]) p HAVING"
            + " has_schema_privilege(?, 'USAGE') AND bool_and(has_table_privilege("
            + PostgresDesigner.OID
            + ", p))",
        "the user may not write to %s. Run: GRANT USAGE ON SCHEMA %s TO %s; GRANT SELECT, INSERT, UPDATE, DELETE ON %s TO %s;"
            .formatted(table, schema, user, database.qualify(table), user),
        table.namespace(),
        table.namespace(),
        table.name());
  }

  private List<String> unless(String query, String problem, Object... parameters)
      throws SQLException {
    return Sql.exists(connection, query, parameters)
        ? List.of()
        : List.of("destination: " + problem);
  }

  List<String> obstacles(TableName table, List<String> written) throws SQLException {
    String alter = "ALTER TABLE " + database.qualify(table);
    List<String> found =
        new ArrayList<>(
            new PostgresCounters(connection, database).privilegeProblems(table, written));
    for (Column column : virtualColumns(table)) {
      // DROP EXPRESSION is for stored columns alone.
      if (written.contains(column.name())) {
        String name = database.quote(column.name());
        found.add(
            "\"%s\" is generated, so it cannot take the source's values. Run: %s DROP %s, ADD %s %s;"
                .formatted(column.name(), alter, name, name, designer.declare(column.type())));
      }
    }
    for (String column : columnsWhere(table, "attgenerated = 's'")) {
      if (written.contains(column)) {
        found.add(
            "\"%s\" is generated, so it cannot take the source's values. Run: %s ALTER %s DROP EXPRESSION;"
                .formatted(column, alter, database.quote(column)));
      }
    }
    for (String column : columnsWhere(table, "attnotnull AND NOT atthasdef AND attidentity = ''")) {
      if (!written.contains(column)) {
        found.add(
            "\"%s\" needs a value, and the job writes none. Run: %s ALTER %s DROP NOT NULL;"
                .formatted(column, alter, database.quote(column)));
      }
    }
    return found;
  }

  private List<Column> virtualColumns(TableName table) throws SQLException {
    List<String> names = columnsWhere(table, "attgenerated = 'v'");
    return names.isEmpty()
        ? List.of()
        : database.catalog(connection).describe(table).stream()
            .flatMap(schema -> schema.columns().stream())
            .filter(column -> names.contains(column.name()))
            .toList();
  }

  private List<String> columnsWhere(TableName table, String condition) throws SQLException {
    return Sql.strings(
        connection,
        "SELECT attname FROM pg_attribute WHERE attnum > 0 AND NOT attisdropped AND "
            + condition
            + " AND attrelid = "
            + PostgresDesigner.OID,
        table.namespace(),
        table.name());
  }
}
