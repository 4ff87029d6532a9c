package dev.sievesync.job.engine.postgres.write;

import dev.sievesync.job.engine.destination.ColumnChoice;
import dev.sievesync.job.engine.postgres.PostgresColumns;
import dev.sievesync.job.engine.postgres.PostgresDatabase;
import dev.sievesync.job.engine.postgres.PostgresTypes;
import dev.sievesync.job.engine.postgres.SqlText;
import dev.sievesync.job.engine.postgres.TypeDefinitions;
import dev.sievesync.job.support.Digest;
import dev.sievesync.udf.objects.Route;
import dev.sievesync.udf.row.Column;
import dev.sievesync.udf.row.ColumnType;
import dev.sievesync.udf.row.Kind;
import dev.sievesync.udf.row.TypeDefinition;
import dev.sievesync.udf.row.TypeDefinition.Sort;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Gives the columns of one PostgreSQL table their own types in another, or lossless stand-ins. */
final class SameTypeChoice {
  private final DestinationObjects objects;
  private final DestinationTypes types;
  private final String server;
  private final String from;
  private final String to;
  private final Map<String, String> extensionTypes = new HashMap<>();

  SameTypeChoice(
      DestinationObjects objects, DestinationTypes types, PostgresDatabase origin, Route route)
      throws SQLException {
    this.objects = objects;
    this.types = types;
    this.server =
        PostgresDatabase.addresses(PostgresDatabase.options(origin.endpoint()))
            + "/"
            + origin.name();
    this.from = objects.quoteIfNeeded(route.source().name().namespace()) + ".";
    this.to = objects.quoteIfNeeded(route.target().namespace()) + ".";
  }

  ColumnChoice choose(Column column, List<String> key) throws SQLException {
    ColumnType source = column.type();
    boolean inKey = key.contains(column.name());
    List<TypeDefinition> definitions = new ArrayList<>(source.definitions());
    Optional<TypeDefinition> collation =
        source.collation().isEmpty() || source.collation().equals(PostgresColumns.DEFAULT_COLLATION)
            ? Optional.empty()
            : Optional.of(definitions.remove(definitions.size() - 1));
    List<String> statements = new ArrayList<>();
    List<String> notes = new ArrayList<>();
    Optional<String> obstacle = provide(definitions, statements);
    if (obstacle.isEmpty() && inKey && !canBeKey(source, definitions)) {
      obstacle = Optional.of("rows cannot be looked up by a key of that type");
    }
    ColumnType type =
        new ColumnType(
            source.kind(),
            source.name(),
            moved(source.declaration()),
            source.size(),
            source.scale(),
            false,
            "",
            "",
            source.labels());
    if (obstacle.isPresent()) {
      statements.clear();
      if (!PostgresTypes.isBuiltIn(source)
          || TypeDefinitions.LOCAL.matcher(source.name()).matches()) {
        type = ColumnType.of(Kind.TEXT, "text", "text");
      }
      notes.add(
          "is %s in place of %s: %s"
              .formatted(
                  type.declaration(),
                  source.domain().isEmpty() ? source.declaration() : source.domain(),
                  obstacle.get()));
    } else {
      type = type.definedBy(moved(source.domain()), List.of());
    }
    if (collation.isPresent()) {
      if (provide(List.of(collation.get()), statements).isEmpty()) {
        type = type.withCollation("", moved(source.collation()));
      } else {
        notes.add("has the default collation, as the destination cannot get " + source.collation());
      }
    }
    return new ColumnChoice(
        new Column(column.name(), type, column.nullable() && !inKey), statements, notes);
  }

  /** An untyped parameter cannot be compared with a composite, or with a domain over an enum. */
  private boolean canBeKey(ColumnType type, List<TypeDefinition> definitions) throws SQLException {
    for (TypeDefinition definition : definitions) {
      String name = moved(definition.qualifiedName());
      if (definition.sort() == Sort.COMPOSITE
          || (definition.sort() == Sort.EXTENSION
              && !objects.isOnSearchPath(
                  name.substring(0, name.length() - definition.name().length() - 1)))) {
        return false;
      }
    }
    return type.kind() != Kind.ENUM || type.domain().isEmpty();
  }

  /** Adds what makes the definitions to {@code statements}, or says why one cannot be made. */
  private Optional<String> provide(List<TypeDefinition> definitions, List<String> statements)
      throws SQLException {
    for (TypeDefinition definition : definitions) {
      Optional<List<String>> making =
          switch (definition.sort()) {
            case LOCAL -> Optional.empty();
            case EXTENSION -> extension(definition);
            case COLLATION -> objects.collation(moved(definition));
            case ENUM, DOMAIN, COMPOSITE, RANGE ->
                types.provide(
                    moved(definition), Digest.of(server + "/" + definition.qualifiedName()));
          };
      if (making.isEmpty()) {
        return Optional.of(
            switch (definition.sort()) {
              case LOCAL -> definition.qualifiedName() + " is bound to the source's own catalog";
              case EXTENSION ->
                  "the destination lacks the extension "
                      + definition.members().get(0)
                      + ", or the user may not create it";
              default ->
                  "the destination has a different or constrained "
                      + moved(definition.qualifiedName())
                      + ", or the user may not create it";
            });
      }
      statements.addAll(making.get());
    }
    return Optional.empty();
  }

  private Optional<List<String>> extension(TypeDefinition type) throws SQLException {
    Optional<DestinationObjects.Extension> extension = objects.extension(type.members().get(0));
    extension.ifPresent(
        found -> extensionTypes.put(type.qualifiedName(), found.namespace() + "." + type.name()));
    return extension.map(DestinationObjects.Extension::statements);
  }

  private TypeDefinition moved(TypeDefinition definition) {
    return new TypeDefinition(
        definition.sort(),
        from.equals(definition.namespace() + ".")
            ? to.substring(0, to.length() - 1)
            : definition.namespace(),
        definition.name(),
        definition.sort() == Sort.ENUM
            ? definition.members()
            : definition.members().stream().map(this::moved).toList());
  }

  private String moved(String sql) {
    return SqlText.withNames(
        sql,
        name ->
            extensionTypes.getOrDefault(
                name, name.startsWith(from) ? to + name.substring(from.length()) : name));
  }
}
