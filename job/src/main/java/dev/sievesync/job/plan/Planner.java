package dev.sievesync.job.plan;

import static java.util.Objects.requireNonNull;

import dev.sievesync.job.config.JobSpec;
import dev.sievesync.job.engine.ChangeLog;
import dev.sievesync.job.engine.Engine;
import dev.sievesync.job.engine.Engines;
import dev.sievesync.job.ledger.LedgerEntry;
import dev.sievesync.job.ledger.Phase;
import dev.sievesync.udf.objects.DatabaseRule;
import dev.sievesync.udf.objects.Naming;
import dev.sievesync.udf.objects.Route;
import dev.sievesync.udf.objects.TableRule;
import dev.sievesync.udf.problem.Problems;
import dev.sievesync.udf.row.TableName;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;

/** Checks a job against both servers, changing nothing, and makes its plan. */
public final class Planner {
  private final JobServers servers;
  private final JobSpec job;
  private final Problems problems = new Problems();

  private Planner(JobSpec job) {
    this.job = job;
    this.servers = JobServers.of(job);
  }

  /** Throws every problem at once. */
  public static Plan plan(JobSpec job) {
    Planner planner = new Planner(job);
    try (SourceSurvey source = new SourceSurvey(planner.servers, planner.problems);
        DestinationSurvey destination = new DestinationSurvey(planner.servers, planner.problems)) {
      return planner.plan(source, destination);
    }
  }

  /** Checks what needs no server, and no password. */
  public static void checkOffline(JobSpec job) {
    Problems problems = new Problems();
    Optional<Engine> source = problems.attempt(() -> Engines.of(job.source()));
    problems.attempt(() -> Engines.of(job.destination()));
    source.ifPresent(engine -> checkSyntax(job, engine, problems));
    problems.throwIfAny();
  }

  private static void checkSyntax(JobSpec job, Engine source, Problems problems) {
    for (DatabaseRule rule : job.objects()) {
      problems.check(() -> Naming.namespacePattern(source.hierarchy(), rule));
      for (TableRule table : rule.includes()) {
        String condition = table.settings().filterCondition();
        if (!condition.isEmpty()) {
          problems.check(() -> source.checkFilterSyntax(table.tableName(), condition));
        }
      }
    }
  }

  private Plan plan(SourceSurvey source, DestinationSurvey destination) {
    Optional<ServerFacts> from = problems.attempt(source::server);
    Optional<ServerFacts> to = problems.attempt(destination::server);
    if (from.isEmpty()) {
      checkSyntax(job, servers.sourceEngine(), problems);
      problems.throwIfAny();
    }
    List<Route> routes = source.routes();
    boolean routesComplete = problems.isEmpty();
    if (from.map(ServerFacts::identity).equals(to.map(ServerFacts::identity))) {
      source.refuseReadingOwnWrites(routes, destination::fold);
    }

    // With the destination out of reach, a stand-in target lets the source's checks go on.
    Map<TableName, Target> targets = new HashMap<>();
    routes.stream()
        .collect(Collectors.groupingBy(Route::target, LinkedHashMap::new, Collectors.toList()))
        .forEach(
            (name, own) -> {
              List<Target.Feed> feeds =
                  own.stream()
                      .map(
                          route ->
                              new Target.Feed(
                                  route, servers.source(route.source().name().catalog())))
                      .toList();
              boolean keyIdentifiesRows = own.size() == 1 && source.keyIsUnique(own.get(0));
              targets.put(
                  name,
                  to.flatMap(
                          reached ->
                              problems.attempt(() -> destination.target(feeds, keyIdentifiesRows)))
                      .orElseGet(
                          () ->
                              new Target(
                                  name, List.of(), List.of(), false, "", List.of(), null, feeds)));
            });
    List<Flow> flows = flows(routes, targets);
    Optional<Map<String, LedgerEntry>> ledger =
        to.flatMap(reached -> problems.attempt(destination::ledger));
    if (ledger.isPresent() && routesComplete && problems.isEmpty()) {
      new Continuity(flows, ledger.get()).check(problems);
    }
    for (Flow flow : flows) {
      Optional<Phase> phase =
          ledger.map(entries -> entries.get(flow.name())).map(LedgerEntry::phase);
      if (job.mode().follows()) {
        source.checkLog(
            flow,
            ledger.isEmpty()
                ? ChangeLog.Stage.BEING_CREATED
                : phase.map(Phase::logStage).orElse(ChangeLog.Stage.NEW));
      }
      if (ledger.isPresent()) {
        destination.checkRows(flow, phase.orElse(Phase.PREPARING));
      }
    }
    if (flows.isEmpty() && job.mode().follows()) {
      source.checkServerLog();
    }
    problems.throwIfAny();
    return new Plan(
        job,
        from.orElseThrow().version(),
        to.orElseThrow().version(),
        flows,
        ledger.orElseThrow(),
        source.notes());
  }

  private List<Flow> flows(List<Route> routes, Map<TableName, Target> targets) {
    record Ends(String source, String destination) {}
    List<Flow> flows = new ArrayList<>();
    routes.stream()
        .collect(
            Collectors.groupingBy(
                route -> new Ends(route.source().name().catalog(), route.target().catalog()),
                LinkedHashMap::new,
                Collectors.toList()))
        .forEach(
            (ends, own) -> {
              Map<TableName, Target> ownTargets = new LinkedHashMap<>();
              own.forEach(
                  route ->
                      ownTargets.put(route.target(), requireNonNull(targets.get(route.target()))));
              flows.add(
                  new Flow(
                      Flow.nameOf(job.name(), ends.source(), ends.destination()),
                      job.name(),
                      job.mode(),
                      servers.source(ends.source()),
                      servers.destination(ends.destination()),
                      own,
                      ownTargets));
            });
    return flows;
  }
}
