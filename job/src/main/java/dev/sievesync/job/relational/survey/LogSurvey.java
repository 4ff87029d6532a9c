package dev.sievesync.job.relational.survey;

import dev.sievesync.job.engine.source.ChangeLog;
import dev.sievesync.job.relational.plan.Ends;
import dev.sievesync.job.relational.plan.Flow;
import dev.sievesync.job.relational.plan.History;
import dev.sievesync.job.relational.plan.JobServers;
import dev.sievesync.job.relational.plan.LogOwner;
import dev.sievesync.udf.objects.Selection;
import dev.sievesync.udf.problem.Problems;
import dev.sievesync.udf.row.TableName;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * The part of planning that asks whether the source's log can be followed.
 *
 * @param history absent if the destination could not be asked
 */
record LogSurvey(
    JobServers servers,
    Sessions sessions,
    Optional<History> history,
    Problems problems,
    Set<String> notes) {

  void check(List<Flow> flows) {
    flows.forEach(this::checkLog);
    if (flows.isEmpty()) {
      checkServerLog();
    }
    if (!servers.job().startFrom().isEmpty()) {
      checkStart(flows);
    }
  }

  /**
   * Checks what the flows' tables add to the job's needs: for a new flow, that is its whole log.
   */
  void checkTables(List<Flow> flows) {
    for (Flow flow : flows) {
      if (flow.routes().isEmpty()) {
        continue;
      }
      if (stage(flow) == ChangeLog.Stage.CREATED) {
        problems.check(
            () ->
                sessions.run(
                    flow.sourceCatalog(),
                    connection -> flow.log().checkTables(connection, problems)));
      } else {
        checkLog(flow);
      }
    }
  }

  /** Those of the tables whose changes the job's logs no longer get. */
  Set<TableName> unlogged(List<Selection> followed) {
    Set<TableName> found = new HashSet<>();
    if (servers.job().mode().follows()) {
      followed.stream()
          .collect(
              Collectors.groupingBy(
                  each -> new Ends(each.source().catalog(), each.target().catalog()),
                  Collectors.mapping(Selection::source, Collectors.toList())))
          .forEach(
              (ends, tables) -> {
                ChangeLog log =
                    servers
                        .source(ends.source())
                        .changeLog(ends.flow(servers.job().name()), List.of());
                found.addAll(
                    sessions.ask(ends.source(), connection -> log.unlogged(connection, tables)));
              });
    }
    return found;
  }

  private void checkLog(Flow flow) {
    LogOwner owner = LogOwner.of(flow);
    if (history.isPresent()
        && sessions.ask(
            flow.sourceCatalog(), connection -> owner.isAnothers(connection, history.get()))) {
      problems.add(owner.refusal());
    } else {
      check(flow.sourceCatalog(), flow.log(), stage(flow));
    }
  }

  private ChangeLog.Stage stage(Flow flow) {
    if (history.isPresent() && history.get().started(flow).isPresent()) {
      return ChangeLog.Stage.CREATED;
    }
    return history.isPresent() && !history.get().entries().containsKey(flow.name())
        ? ChangeLog.Stage.NEW
        : ChangeLog.Stage.BEING_CREATED;
  }

  /** Checks {@code startFrom}, which only a job that has not started uses. */
  private void checkStart(List<Flow> flows) {
    String startFrom = servers.job().startFrom();
    if (history.filter(known -> !known.sources().isEmpty()).isPresent()) {
      notes.add(
          "startFrom is ignored, changed or not: the job has started, and goes on from its own"
              + " position. To start elsewhere, run `sievesync drop` first.");
    } else if (flows.size() > 1) {
      problems.add(
          "startFrom: a slot serves one source database and one destination database, and the"
              + " objects name more. Make a job for each.");
    } else {
      for (Flow flow : flows) {
        problems
            .attempt(
                () ->
                    sessions.ask(
                        flow.sourceCatalog(),
                        connection -> flow.log().checkStart(connection, startFrom)))
            .ifPresent(notes::add);
        flow.targets().values().stream()
            .filter(target -> !target.exists())
            .forEach(
                target ->
                    notes.add(
                        target.name()
                            + " does not exist, so it will lack the rows from before startFrom."));
      }
    }
  }

  /** Reports the server's settings even though no table got as far as a flow. */
  private void checkServerLog() {
    String catalog = servers.naming().sourceCatalog();
    check(
        catalog,
        servers.source(catalog).changeLog(Flow.nameOf(servers.job().name(), "", ""), List.of()),
        ChangeLog.Stage.BEING_CREATED);
  }

  private void check(String catalog, ChangeLog log, ChangeLog.Stage stage) {
    problems.check(
        () ->
            sessions.run(
                catalog,
                connection -> {
                  log.check(connection, stage, problems);
                  notes.addAll(log.notes(connection));
                }));
  }
}
