package dev.sievesync.job.engine.mysql.binlog;

import static java.util.Objects.requireNonNullElse;

import dev.sievesync.job.engine.jdbc.Sql;
import dev.sievesync.job.engine.mysql.MySqlSource;
import dev.sievesync.job.engine.mysql.binlog.statements.BinlogStatement;
import dev.sievesync.job.engine.mysql.binlog.statements.StatementTokens;
import dev.sievesync.job.engine.source.LogPosition;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;

/**
 * Works out which tables a write that was logged as a statement can have changed through views,
 * triggers and stored routines. It follows names through their definitions, in any database, and
 * gives no answer where a definition is hidden from the user or may have changed since the write.
 */
final class StatementReach {
  static final String PRIVILEGES = "SELECT, SHOW VIEW, TRIGGER";

  /** Each object by the name that sets it off. A MERGE table does not show what it writes to. */
  private static final String DEFINITIONS =
      """
      SELECT TABLE_NAME, VIEW_DEFINITION FROM information_schema.VIEWS WHERE TABLE_SCHEMA <> 'sys';
      SELECT EVENT_OBJECT_TABLE, ACTION_STATEMENT FROM information_schema.TRIGGERS WHERE TRIGGER_SCHEMA <> 'sys';
      SELECT ROUTINE_NAME, ROUTINE_DEFINITION FROM information_schema.ROUTINES WHERE ROUTINE_SCHEMA <> 'sys';
      SELECT TABLE_NAME, '' FROM information_schema.TABLES WHERE UPPER(ENGINE) = 'MRG_MYISAM'\
      """;

  private final Map<String, Set<String>> namesInDefinition = new HashMap<>();
  private final Set<String> unknown = new HashSet<>();
  private final LogPosition readAt;
  private boolean allUnknown;

  /** Reads the catalog, for the writes from a position on. */
  StatementReach(MySqlSource source, Connection connection, LogPosition from) throws SQLException {
    // The catalog silently leaves out the triggers and routines that the user has no rights to.
    allUnknown = !MySqlGrants.of(connection).haveEverywhere("SELECT", "TRIGGER");
    if (!allUnknown) {
      for (String query : DEFINITIONS.split(";", -1)) {
        Sql.grouped(
                connection,
                query,
                row -> row.getString(1).toLowerCase(Locale.ROOT),
                row -> requireNonNullElse(row.getString(2), ""))
            .forEach(
                (name, definitions) -> definitions.forEach(definition -> define(name, definition)));
      }
    }
    readAt = Binlog.endOffset(connection);
    if (!allUnknown) {
      BinlogListing.visitBetween(
          source,
          connection,
          from,
          readAt,
          (file, entry) -> entry.statement(UnaryOperator.identity()).ifPresent(this::later));
    }
  }

  private void define(String name, String definition) {
    if (definition.isEmpty()) {
      unknown.add(name);
    }
    namesInDefinition
        .computeIfAbsent(name, unused -> new HashSet<>())
        .addAll(StatementTokens.namesIn(definition));
  }

  /** The catalog shows today's definitions, which a statement after the write may have changed. */
  private void later(BinlogStatement statement) {
    if (statement.kind().redefines()) {
      unknown.addAll(statement.tokens().names());
      allUnknown |= statement.kind().redefinesUnnamed() || statement.tokens().hasGarbledName();
    }
  }

  /** Whether the catalog was read after a position, so that it has the DDL before that. */
  boolean wasReadAfter(LogPosition position) {
    return readAt.compareTo(position) > 0;
  }

  /** In lower case, the names that the write leads to indirectly. Empty if they cannot be told. */
  Optional<Set<String>> of(BinlogStatement write) {
    Set<String> reached = new HashSet<>();
    Deque<String> open = new ArrayDeque<>(write.tokens().names());
    while (!open.isEmpty()) {
      String name = open.pop();
      if (allUnknown || unknown.contains(name)) {
        return Optional.empty();
      }
      namesInDefinition.getOrDefault(name, Set.of()).stream()
          .filter(reached::add)
          .forEach(open::push);
    }
    return Optional.of(reached);
  }
}
