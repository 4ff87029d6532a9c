package dev.sievesync.job.engine.postgres.write;

import dev.sievesync.job.engine.postgres.SqlText;
import dev.sievesync.udf.row.TypeDefinition;
import dev.sievesync.udf.row.TypeDefinition.Sort;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * The users' types of a destination, as they will be once a plan's statements have run. A type's
 * comment says which source type it was made for. Only that one may rename or remove its members,
 * and only while no other shares it, since that changes the rows of every table that has the type.
 */
final class DestinationTypes {
  private static final String MADE = "Made by sievesync for ";
  private static final String SHARED = MADE + "several types";
  private static final String VERSION = ", version ";

  private static final String FIND =
      """
      SELECT oid, coalesce(obj_description(oid, 'pg_type'), ''), pg_has_role(typowner, 'USAGE'),
        NOT typnotnull AND NOT EXISTS (SELECT 1 FROM pg_constraint WHERE contypid = t.oid)
          AND has_schema_privilege(typnamespace, 'USAGE') AND has_type_privilege(oid, 'USAGE')
      FROM pg_type t WHERE typnamespace::regnamespace::text = ? AND quote_ident(typname) = ?
      """;

  /** A type, and the statements so far that get it there. */
  private record State(
      Sort sort, List<String> members, String comment, boolean owned, List<String> statements) {}

  private final DestinationObjects objects;
  private final Map<String, State> states = new HashMap<>();

  DestinationTypes(DestinationObjects objects) {
    this.objects = objects;
  }

  /**
   * The repeatable statements after which the destination has the type, unless it cannot.
   *
   * @param origin tells the source's type from any other
   */
  Optional<List<String>> provide(TypeDefinition type, String origin) throws SQLException {
    State state = states.get(type.qualifiedName());
    Optional<State> found = state == null ? find(type) : Optional.of(state);
    Optional<State> next =
        found.isPresent()
            ? update(type, found.get(), MADE + origin + VERSION)
            : create(type, MADE + origin + VERSION + 1);
    next.ifPresent(reached -> states.put(type.qualifiedName(), reached));
    return next.map(State::statements);
  }

  private Optional<State> find(TypeDefinition type) throws SQLException {
    return objects.first(
        FIND,
        row -> {
          Optional<TypeDefinition> have =
              objects.definitions(row.getLong(1)).stream()
                  .filter(each -> each.qualifiedName().equals(type.qualifiedName()))
                  .findFirst();
          boolean usable = row.getBoolean(4) && have.isPresent();
          return new State(
              usable ? have.get().sort() : Sort.LOCAL,
              have.map(TypeDefinition::members).orElse(List.of()),
              row.getString(2),
              row.getBoolean(3),
              List.of());
        },
        type.namespace(),
        type.name());
  }

  private Optional<State> create(TypeDefinition type, String comment) throws SQLException {
    String create =
        SqlText.runIf(
            "to_regtype(" + SqlText.literal(type.qualifiedName()) + ") IS NULL",
            List.of(TypeStatements.create(type), comment(type, comment)));
    return objects
        .inSchema(type.namespace(), create)
        .map(statements -> new State(type.sort(), type.members(), comment, true, statements));
  }

  private static Optional<State> update(TypeDefinition type, State state, String ownMark) {
    if (state.sort() != type.sort()) {
      return Optional.empty();
    }
    boolean own = state.owned() && state.comment().matches(Pattern.quote(ownMark) + "\\d{1,9}");
    List<String> members = new ArrayList<>(state.members());
    List<String> statements = new ArrayList<>(state.statements());
    List<String> changes = List.of();
    if (own && type.sort() == Sort.ENUM) {
      changes = TypeStatements.renameLabels(type, members);
    } else if (own && type.sort() == Sort.COMPOSITE) {
      changes = TypeStatements.alterAttributes(type, members);
      members = type.members();
    }
    String comment = state.comment();
    if (!changes.isEmpty()) {
      comment = ownMark + (Integer.parseInt(comment.substring(ownMark.length())) + 1);
      statements.add(
          SqlText.runIf(
              "obj_description(%s::regtype, 'pg_type') = %s"
                  .formatted(
                      SqlText.literal(type.qualifiedName()), SqlText.literal(state.comment())),
              Stream.concat(changes.stream(), Stream.of(comment(type, comment))).toList()));
    } else if (!own && state.owned() && comment.startsWith(MADE) && !comment.equals(SHARED)) {
      comment = SHARED;
      statements.add(comment(type, comment));
    }
    if (type.sort() == Sort.ENUM && state.owned()) {
      statements.addAll(TypeStatements.addLabels(type, members));
    }
    boolean fits =
        type.sort() == Sort.ENUM
            ? members.containsAll(type.members())
            : members.equals(type.members());
    return fits
        ? Optional.of(new State(type.sort(), members, comment, state.owned(), statements))
        : Optional.empty();
  }

  private static String comment(TypeDefinition type, String comment) {
    return "COMMENT ON TYPE " + type.qualifiedName() + " IS " + SqlText.literal(comment);
  }
}
