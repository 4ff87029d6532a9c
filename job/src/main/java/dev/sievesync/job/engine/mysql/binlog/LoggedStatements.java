package dev.sievesync.job.engine.mysql.binlog;

import dev.sievesync.job.engine.jdbc.Sql;
import dev.sievesync.job.engine.mysql.MySqlDatabase;
import dev.sievesync.job.engine.mysql.MySqlSource;
import dev.sievesync.job.engine.mysql.binlog.statements.AlterTable;
import dev.sievesync.job.engine.mysql.binlog.statements.BinlogStatement;
import dev.sievesync.job.engine.mysql.binlog.statements.LoggedStatement;
import dev.sievesync.job.engine.mysql.binlog.statements.QueryEvent;
import dev.sievesync.job.engine.mysql.binlog.statements.StatementReadings;
import dev.sievesync.job.engine.source.LogPosition;
import dev.sievesync.job.engine.source.LogScope;
import dev.sievesync.udf.row.TableName;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Acts on each table that a statement in the binlog may have changed. A truncation is passed on,
 * DDL on columns waits for a plan that knows of it, and after anything else the table is copied
 * again.
 */
final class LoggedStatements implements BinlogEvents.Statements {
  /** Each question gets a new connection, as hours can pass between two. */
  private final MySqlSource source;

  private final LogScope scope;
  private final UnaryOperator<String> fold;
  private final StatementReadings texts;

  /** Indexes in the scope, by the table's own name in lower case. */
  private final Map<String, List<Integer>> byName;

  private @Nullable StatementReach reach;
  private boolean sawDdl;

  LoggedStatements(MySqlSource source, Connection connection, LogScope scope) throws SQLException {
    this.source = source;
    this.scope = scope;
    this.fold = MySqlDatabase.tableNameFolding(connection);
    this.texts = new StatementReadings(source, fold);
    this.byName =
        IntStream.range(0, scope.tables().size())
            .boxed()
            .collect(Collectors.groupingBy(table -> name(table).name().toLowerCase(Locale.ROOT)));
  }

  @Override
  public void accept(QueryEvent event, LogPosition position)
      throws SQLException, InterruptedException {
    List<LoggedStatement> readings = texts.of(event);
    if (readings.isEmpty()) {
      for (int tableIndex : followed()) {
        scope.abandon(
            tableIndex,
            "a statement that may change it could not be read in its session's character set");
      }
    }
    for (LoggedStatement reading : readings) {
      BinlogStatement statement = reading.statement();
      for (int tableIndex : candidates(statement)) {
        actOnNamed(reading, tableIndex);
      }
      if (statement.kind().mayWriteIndirectly()) {
        abandonReached(statement, event, position);
      }
      sawDdl |= statement.kind().isDdl();
    }
  }

  private void actOnNamed(LoggedStatement reading, int table)
      throws SQLException, InterruptedException {
    BinlogStatement statement = reading.statement();
    TableName name = name(table);
    Optional<String> effect = statement.effectOn(name);
    if (effect.isPresent()
        && statement.truncates(name)
        && !reading.isAmbiguous()
        && !reading.event().isPartial()
        && !reading.event().isOfSession()) {
      scope.truncate(table);
    } else if (effect.isPresent() && AlterTable.of(reading, name).isEmpty()) {
      scope.abandon(table, AlterTable.refusal(effect.get()));
    } else if (!scope.tables().get(table).reliedOnIndexes().isEmpty()
        && statement.dropsIndexOf(name)) {
      scope.abandon(table, "an index that may keep its key unique was dropped at the source");
    } else if (effect.isPresent() && scope.version(table).isEmpty()) {
      scope.halt(table);
    } else if (statement.kind().isDdl()
        && statement.tokens().hasWord("INDEX|KEY|UNIQUE|FULLTEXT|SPATIAL|CONSTRAINT")) {
      scope.reindexed();
    }
  }

  private void abandonReached(BinlogStatement write, QueryEvent event, LogPosition position)
      throws SQLException {
    for (int tableIndex : followed()) {
      TableName name = name(tableIndex);
      if (event.databases().isPresent()
          && event.databases().get().stream().map(fold).noneMatch(name.namespace()::equals)) {
        continue;
      }
      Optional<Set<String>> reached = reach(position).of(write);
      if (reached.isEmpty()) {
        scope.abandon(
            tableIndex,
            BinlogStatement.LOGGED_AS_STATEMENT
                + ", and the catalog does not show which tables it reached (that takes "
                + StatementReach.PRIVILEGES
                + " on *.*, and no later DDL)");
      } else if (reached.get().contains(name.name().toLowerCase(Locale.ROOT))) {
        scope.abandon(
            tableIndex,
            BinlogStatement.LOGGED_AS_STATEMENT
                + ", and a view, trigger or stored routine leads from it to this table");
      }
    }
  }

  private StatementReach reach(LogPosition position) throws SQLException {
    if (reach == null || (sawDdl && !reach.wasReadAfter(position))) {
      try (Connection connection = source.connect()) {
        reach = new StatementReach(source, Sql.untimed(connection), position);
      }
      sawDdl = false;
    }
    return reach;
  }

  /** The followed tables that a statement may name, by themselves or by their database. */
  private int[] candidates(BinlogStatement statement) {
    return statement.tokens().hasWord("DATABASE|SCHEMA")
        ? followed()
        : statement.tokens().names().stream()
            .flatMap(name -> byName.getOrDefault(name, List.of()).stream())
            .mapToInt(Integer::intValue)
            .filter(scope::follows)
            .sorted()
            .toArray();
  }

  private int[] followed() {
    return IntStream.range(0, scope.tables().size()).filter(scope::follows).toArray();
  }

  private TableName name(int tableIndex) {
    return texts.folded(scope.tables().get(tableIndex).schema().name());
  }
}
