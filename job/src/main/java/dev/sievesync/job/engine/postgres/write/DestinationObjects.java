package dev.sievesync.job.engine.postgres.write;

import dev.sievesync.job.engine.jdbc.Sql;
import dev.sievesync.job.engine.postgres.PostgresColumns;
import dev.sievesync.job.engine.postgres.PostgresDatabase;
import dev.sievesync.job.engine.postgres.TypeDefinitions;
import dev.sievesync.udf.row.TypeDefinition;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * The schemas, extensions and collations that a destination has or can get. Names are quoted as
 * needed.
 */
final class DestinationObjects {
  /** Whether an extension is trusted is read from JSON since that is new in 13. */
  private static final String INSTALLABLE =
      """
      SELECT coalesce(quote_ident(v.schema), quote_ident(current_schema()), 'public')
      FROM pg_available_extensions e JOIN pg_available_extension_versions v
        ON v.name = e.name AND version = default_version
      WHERE e.name::text = ? AND (current_setting('is_superuser')::boolean
        OR (to_jsonb(v) ->> 'trusted')::boolean AND (? OR has_database_privilege(current_database(), 'CREATE')))
      """;

  private static final String COLLATIONS =
      "SELECT oid FROM pg_collation WHERE collencoding IN (-1,"
          + " pg_char_to_encoding(getdatabaseencoding())) AND ";

  /** The schema that an extension's objects are in, once the statements have run. */
  record Extension(String namespace, List<String> statements) {}

  private final Connection connection;
  private final boolean databaseExists;
  private final Map<String, TypeDefinition> plannedCollations = new HashMap<>();
  private final Map<String, String> quoted = new HashMap<>();

  DestinationObjects(Connection connection, boolean databaseExists) {
    this.connection = connection;
    this.databaseExists = databaseExists;
  }

  /** Finds nothing in a database that is yet to be made. */
  <T> Optional<T> first(String query, Sql.RowMapper<T> mapper, Object... parameters)
      throws SQLException {
    return databaseExists ? Sql.first(connection, query, mapper, parameters) : Optional.empty();
  }

  List<TypeDefinition> definitions(long type) throws SQLException {
    return TypeDefinitions.ofType(connection, type);
  }

  String quoteIfNeeded(String name) throws SQLException {
    String found = quoted.get(name);
    if (found == null) {
      found = Sql.string(connection, "SELECT quote_ident(?)", name);
      quoted.put(name, found);
    }
    return found;
  }

  /**
   * A statement that creates something in a schema, after one for the schema; empty if not allowed.
   */
  Optional<List<String>> inSchema(String namespace, String statement) throws SQLException {
    Optional<Boolean> allowed =
        first(
            "SELECT has_schema_privilege(oid, 'CREATE') AND has_schema_privilege(oid, 'USAGE') FROM"
                + " pg_namespace WHERE quote_ident(nspname) = ?",
            row -> row.getBoolean(1),
            namespace);
    if (allowed.isPresent()) {
      return allowed.get() ? Optional.of(List.of(statement)) : Optional.empty();
    }
    return first(
                "SELECT has_database_privilege(current_database(), 'CREATE')",
                row -> row.getBoolean(1))
            .orElse(true)
        ? Optional.of(List.of("CREATE SCHEMA IF NOT EXISTS " + namespace, statement))
        : Optional.empty();
  }

  /** A new one goes to the session's own schema, where its operators are found. */
  Optional<Extension> extension(String name) throws SQLException {
    Optional<Extension> installed =
        first(
            "SELECT extnamespace::regnamespace::text FROM pg_extension WHERE extname = ?::text",
            row -> new Extension(row.getString(1), List.of()),
            name);
    return installed.isPresent()
        ? installed
        : Sql.first(
            connection,
            INSTALLABLE,
            row ->
                new Extension(
                    row.getString(1),
                    List.of(
                        "CREATE EXTENSION IF NOT EXISTS %s SCHEMA %s CASCADE"
                            .formatted(PostgresDatabase.quoted(name), row.getString(1)))),
            name,
            !databaseExists);
  }

  boolean isOnSearchPath(String namespace) throws SQLException {
    return Sql.exists(
        connection,
        "SELECT 1 FROM unnest(current_schemas(true)) s WHERE quote_ident(s) = ?",
        namespace);
  }

  /** The statements after which the destination has the collation, unless it cannot. */
  Optional<List<String>> collation(TypeDefinition wanted) throws SQLException {
    boolean builtIn = wanted.namespace().equals("pg_catalog");
    Optional<TypeDefinition> have =
        builtIn || databaseExists ? findCollation(wanted.qualifiedName()) : Optional.empty();
    if (builtIn || have.isPresent()) {
      return have.filter(found -> builtIn || found.equals(wanted)).map(found -> List.of());
    }
    boolean hasLocale =
        Sql.exists(
            connection,
            COLLATIONS
                + "starts_with(?, CASE collprovider WHEN 'i' THEN 'provider = icu' ELSE"
                + " format('lc_collate = %L', collcollate) END)",
            wanted.members().get(0));
    return hasLocale
            && plannedCollations
                .computeIfAbsent(wanted.qualifiedName(), name -> wanted)
                .equals(wanted)
        ? inSchema(wanted.namespace(), TypeStatements.create(wanted))
        : Optional.empty();
  }

  boolean isDeterministic(String collation) throws SQLException {
    TypeDefinition planned = plannedCollations.get(collation);
    return collation.equals(PostgresColumns.DEFAULT_COLLATION)
        || (planned == null ? findCollation(collation) : Optional.of(planned))
            .filter(found -> found.members().contains("deterministic = true"))
            .isPresent();
  }

  private Optional<TypeDefinition> findCollation(String name) throws SQLException {
    return TypeDefinitions.ofCollation(
        connection,
        Sql.first(
                connection,
                COLLATIONS + "collnamespace::regnamespace || '.' || quote_ident(collname) = ?",
                row -> row.getLong(1),
                name)
            .orElse(0L));
  }
}
