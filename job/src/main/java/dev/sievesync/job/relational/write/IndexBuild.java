package dev.sievesync.job.relational.write;

import dev.sievesync.job.engine.destination.IndexDesigner;
import dev.sievesync.job.engine.destination.OnlineIndexes;
import dev.sievesync.job.engine.destination.TableDesigner;
import dev.sievesync.job.engine.jdbc.Failures;
import dev.sievesync.job.engine.jdbc.Sql;
import dev.sievesync.job.relational.plan.Flow;
import dev.sievesync.job.relational.plan.IndexPlan;
import dev.sievesync.job.relational.plan.OwnTable;
import dev.sievesync.job.relational.plan.Target;
import dev.sievesync.job.support.Digest;
import dev.sievesync.udf.row.TableName;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BinaryOperator;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Brings one table's indexes in line with its sources', if the job made the table. */
record IndexBuild(Flow flow, Target target, TableDesigner designer, Connection connection) {
  /** Returns what could not be done. */
  List<String> blocking() throws SQLException {
    IndexDesigner indexes = designer.indexes();
    return run(
        (name, definition) -> indexes.create(target.name(), name, definition),
        name -> indexes.drop(target.name(), name));
  }

  /** Returns what could not be done. */
  List<String> online() throws SQLException {
    OnlineIndexes online = designer.indexes().online().orElse(null);
    if (online == null) {
      return List.of();
    }
    Sql.execute(connection, online.settings().toArray(String[]::new));
    String comment = comment(flow.job(), target.name()) + " ";
    return run(
        (name, definition) -> comment + online.create(target.name(), name, definition),
        name -> comment + online.drop(target.name(), name));
  }

  static void cancel(String job, Collection<TableName> tables, TableDesigner designer)
      throws SQLException {
    Optional<OnlineIndexes> online = designer.indexes().online();
    if (online.isPresent()) {
      online
          .get()
          .cancel(tables.stream().map(table -> comment(job, table)).collect(Collectors.toSet()));
    }
  }

  /** Lets another session find the statement. */
  private static String comment(String job, TableName table) {
    return "/* sievesync index " + Digest.of(job, table.id()) + " */";
  }

  private List<String> run(BinaryOperator<String> create, UnaryOperator<String> drop)
      throws SQLException {
    TableName table = target.name();
    if (!new OwnTable(designer, flow.job(), table).exists()) {
      return List.of();
    }
    IndexDesigner indexes = designer.indexes();
    IndexPlan plan = new IndexPlan(indexes, target.feeds(), target.columns(), target.key());
    List<String> present = indexes.names(table);
    List<String> unfinished =
        present.stream().anyMatch(plan.indexes()::containsKey) ? unfinished() : List.of();
    List<String> surplus =
        present.stream()
            .filter(
                name ->
                    plan.isOutdated(name)
                        || (unfinished.contains(name) && plan.indexes().containsKey(name)))
            .toList();
    Map<String, IndexDesigner.Design> missing = new LinkedHashMap<>(plan.indexes());
    missing.keySet().removeIf(name -> present.contains(name) && !unfinished.contains(name));
    if (!surplus.isEmpty() || !missing.isEmpty()) {
      // The server may still be at work for a run that has ended.
      cancel(flow.job(), List.of(table), designer);
    }
    List<String> failures = new ArrayList<>();
    for (String name : surplus) {
      attempt(List.of(drop.apply(name)))
          .ifPresent(
              cause ->
                  failures.add(
                      "%s: the index %s cannot be dropped: %s".formatted(table, name, cause)));
    }
    for (Map.Entry<String, IndexDesigner.Design> index : missing.entrySet()) {
      String name = index.getKey();
      Optional<String> cause =
          attempt(
              Stream.concat(
                      index.getValue().prerequisites().stream(),
                      Stream.of(create.apply(name, index.getValue().definition())))
                  .toList());
      if (cause.isPresent() && unfinished().contains(name)) {
        Sql.execute(connection, drop.apply(name));
      }
      // Another flow, or the session of a run that was killed, may have built it meanwhile.
      if (cause.isPresent() && !indexes.names(table).contains(name)) {
        failures.add("%s: the index %s cannot be built: %s".formatted(table, name, cause.get()));
      }
    }
    return failures;
  }

  private List<String> unfinished() throws SQLException {
    Optional<OnlineIndexes> online = designer.indexes().online();
    return online.isPresent() ? online.get().unfinished(target.name()) : List.of();
  }

  private Optional<String> attempt(List<String> statements) throws SQLException {
    try {
      Sql.execute(connection, statements.toArray(String[]::new));
      return Optional.empty();
    } catch (SQLException e) {
      if (Failures.mayPass(e)) {
        throw e;
      }
      return Optional.of(Failures.serverMessage(e));
    }
  }
}
