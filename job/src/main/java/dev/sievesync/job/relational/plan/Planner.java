package dev.sievesync.job.relational.plan;

import static java.util.Objects.requireNonNull;

import dev.sievesync.job.config.JobSpec;
import dev.sievesync.job.engine.Engine;
import dev.sievesync.job.engine.Engines;
import dev.sievesync.job.engine.destination.Constraints;
import dev.sievesync.job.relational.ledger.HeldTable;
import dev.sievesync.udf.objects.DatabaseRule;
import dev.sievesync.udf.objects.Naming;
import dev.sievesync.udf.objects.Route;
import dev.sievesync.udf.objects.TableRule;
import dev.sievesync.udf.problem.Problems;
import dev.sievesync.udf.row.TableName;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Checks a job against both servers, changing nothing, and makes its plan. */
public final class Planner {
  private final JobServers servers;
  private final JobSpec job;
  private final Problems problems;

  private Planner(JobServers servers, Problems problems) {
    this.job = servers.job();
    this.servers = servers;
    this.problems = problems;
  }

  /** Throws every problem at once. */
  public static Plan plan(JobSpec job) {
    Problems problems = new Problems();
    JobServers named = JobServers.of(job);
    try (SourceSurvey source = new SourceSurvey(named, problems)) {
      Optional<ServerFacts> from = problems.attempt(source::server);
      JobServers servers =
          from.flatMap(reached -> problems.attempt(source::withFormerFlows)).orElse(named);
      try (DestinationSurvey destination = new DestinationSurvey(servers, problems)) {
        return new Planner(servers, problems).plan(from, source, destination);
      }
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

  private Plan plan(
      Optional<ServerFacts> from, SourceSurvey source, DestinationSurvey destination) {
    Optional<ServerFacts> to = problems.attempt(destination::server);
    if (from.isEmpty()) {
      checkSyntax(job, servers.sourceEngine(), problems);
      problems.throwIfAny();
    }
    Optional<History> history = to.flatMap(reached -> problems.attempt(destination::history));
    List<Route> routes = source.routes(history.orElseGet(History::none));

    if (from.map(ServerFacts::identity).equals(to.map(ServerFacts::identity))) {
      source.refuseReadingOwnWrites(routes, destination::fold);
    }
    Map<TableName, Target> targets = new HashMap<>();
    routes.stream()
        .collect(Collectors.groupingBy(Route::target, LinkedHashMap::new, Collectors.toList()))
        .forEach((name, own) -> targets.put(name, target(own, destination, history)));
    List<Flow> flows =
        flows(
            routes,
            targets,
            source,
            history.map(known -> known.entries().keySet()).orElse(Set.of()));
    if (history.isPresent() && problems.isEmpty()) {
      new RevisionChecks(history.get(), problems).run(flows);
    }
    if (history.filter(known -> !known.isFinished(flows)).isPresent()) {
      flows.forEach(
          flow ->
              problems.check(() -> Cycles.check(flow, history.get(), job.existing(), problems)));
    }
    if (job.mode().follows()) {
      source.logs(history).check(flows);
    }
    problems.throwIfAny();
    return new Plan(
        job,
        from.orElseThrow().version(),
        to.orElseThrow().version(),
        flows,
        history.orElseThrow(),
        source.known(),
        Stream.of(
                source.notes(),
                destination.notes(),
                new RevisionNotes(history.orElseThrow()).describe(flows))
            .flatMap(Collection::stream)
            .toList());
  }

  /** Where the destination has a problem, a stand-in lets the source's checks go on. */
  private Target target(
      List<Route> routes, DestinationSurvey destination, Optional<History> history) {
    List<Target.Feed> feeds =
        routes.stream()
            .map(route -> new Target.Feed(route, servers.source(route.source().name().catalog())))
            .toList();

    return history
        .flatMap(known -> problems.attempt(() -> destination.target(feeds, known)))
        .orElseGet(
            () ->
                new Target(
                    routes.get(0).target(),
                    List.of(),
                    List.of(),
                    false,
                    false,
                    List.of(),
                    List.of(),
                    List.of(),
                    null,
                    Constraints.NONE,
                    feeds));
  }

  /**
   * A flow that the job has had stays when its last table is dropped or removed, as it has a log
   * and state.
   */
  private List<Flow> flows(
      List<Route> routes,
      Map<TableName, Target> targets,
      SourceSurvey source,
      Set<String> earlier) {

    Map<Ends, List<Route>> byEnds =
        routes.stream()
            .collect(
                Collectors.groupingBy(
                    route -> new Ends(route.source().name().catalog(), route.target().catalog()),
                    LinkedHashMap::new,
                    Collectors.toList()));
    servers.ends(source.catalogs()).stream()
        .filter(ends -> earlier.contains(ends.flow(job.name())))
        .forEach(ends -> byEnds.putIfAbsent(ends, List.of()));
    Naming naming = source.naming();
    Set<TableName> seen = source.tablesSeen();
    List<TableName> held = source.known().held().stream().map(HeldTable::source).toList();
    Set<String> followed = byEnds.keySet().stream().map(Ends::source).collect(Collectors.toSet());
    double copyShare =
        job.copyRowsPerSecond() == 0
            ? Double.POSITIVE_INFINITY
            : (double) job.copyRowsPerSecond()
                / Math.max(1, byEnds.values().stream().filter(own -> !own.isEmpty()).count());
    List<Flow> flows = new ArrayList<>();
    byEnds.forEach(
        (ends, own) -> {
          Map<TableName, Target> ownTargets = new LinkedHashMap<>();
          own.forEach(
              route -> ownTargets.put(route.target(), requireNonNull(targets.get(route.target()))));
          flows.add(
              new Flow(
                  ends.flow(job.name()),
                  job.name(),
                  job.mode(),
                  job.unfitValues(),
                  copyShare,
                  ends.source(),
                  ends.destination(),
                  servers.source(ends.source()),
                  servers.destination(ends.destination()),
                  own,
                  ownTargets,
                  new NewTables(
                      job.source(),
                      naming,
                      job.objects(),
                      seen,
                      held,
                      ends.source(),
                      flows.isEmpty(),
                      followed)));
        });
    return flows;
  }
}
