package dev.sievesync.job.relational.lifecycle;

import dev.sievesync.job.config.JobSpec;
import dev.sievesync.job.engine.source.LogPosition;
import dev.sievesync.job.relational.ledger.LedgerEntry;
import dev.sievesync.job.relational.plan.Flow;
import dev.sievesync.job.relational.plan.History;
import dev.sievesync.job.relational.plan.LogOwner;
import dev.sievesync.udf.objects.Route;
import dev.sievesync.udf.problem.BadInputException;
import dev.sievesync.udf.problem.PlanOutdatedException;
import dev.sievesync.udf.row.TableName;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/** The part of a flow's {@link Setup} that concerns its log at the source. */
record LogSetup(JobSpec job, History history, Flow flow, Consumer<String> notices) {

  /** A job of the same name may have made the log since the plan, and this one would replace it. */
  void requireOwnLog() throws SQLException {
    if (!job.mode().follows()) {
      return;
    }
    LogOwner owner = LogOwner.of(flow);
    try (Connection toSource = flow.source().connect()) {
      if (owner.isAnothers(toSource, history)) {
        throw new BadInputException(owner.refusal());
      }
    }
  }

  /**
   * The source may have stopped logging a table that is otherwise as it was. Once the log is
   * revised, nothing would show that some of its changes are missing.
   */
  void requireNoGaps(Connection connection, Predicate<Route> among) throws SQLException {
    Optional<LedgerEntry> started = history.started(flow);
    if (started.isEmpty() || !job.mode().follows()) {
      return;
    }
    Set<TableName> unlogged;
    try (Connection toSource = flow.source().connect()) {
      unlogged = Set.copyOf(flow.keeping(among).log().drift(toSource).gaps());
    }
    Set<TableName> gaps =
        flow.routes().stream()
            .filter(route -> unlogged.contains(route.source().name()))
            .filter(
                route ->
                    history.carryover().since(flow, route).isPresent()
                        || flow.target(route).inPlace().applies())
            .map(route -> route.source().name())
            .collect(Collectors.toCollection(HashSet::new));

    if (!gaps.isEmpty()) {
      for (TableName table : gaps) {
        flow.ledger(connection)
            .states(started.get())
            .markStale(table, PlanOutdatedException.ALTERED);
      }
      throw new PlanOutdatedException(gaps.iterator().next(), PlanOutdatedException.ALTERED);
    }
  }

  /** Creates or revises the log, and returns where the new generation starts in it. */
  LogPosition position() throws SQLException, InterruptedException {
    if (!job.mode().follows()) {
      return LogPosition.NONE;
    }
    if (history.started(flow).isPresent()) {
      return flow.log().revise();
    }
    LogPosition position = createLog();
    // The log is read from the position, so DDL since the plan was made would go unseen.
    List<TableName> altered = flow.alteredTables();
    if (!altered.isEmpty()) {
      throw new PlanOutdatedException(altered.get(0), PlanOutdatedException.ALTERED);
    }
    return position;
  }

  /** A flow that joins a job later is copied, so it starts from now. */
  private LogPosition createLog() throws SQLException, InterruptedException {
    // A publication that outlived another job's slot still has that job's label.
    LogOwner.of(flow).unlabel();
    String startFrom = job.startFrom();
    return startFrom.isEmpty() || !history.sources().isEmpty()
        ? flow.log().create(notices)
        : flow.log().createAt(startFrom);
  }
}
