package dev.sievesync.job.relational.survey;

import static java.util.Objects.requireNonNull;

import dev.sievesync.job.config.Consistency;
import dev.sievesync.job.config.JobSpec;
import dev.sievesync.job.engine.destination.Constraints;
import dev.sievesync.job.engine.destination.TransactionlessDatabase;
import dev.sievesync.job.relational.plan.Ends;
import dev.sievesync.job.relational.plan.Flow;
import dev.sievesync.job.relational.plan.History;
import dev.sievesync.job.relational.plan.InPlace;
import dev.sievesync.job.relational.plan.JobServers;
import dev.sievesync.job.relational.plan.Target;
import dev.sievesync.udf.objects.Route;
import dev.sievesync.udf.objects.Selection;
import dev.sievesync.udf.objects.TableSelector;
import dev.sievesync.udf.problem.Problems;
import dev.sievesync.udf.row.TableName;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Makes flows of routes, and checks them against the destination, the job's history and other jobs.
 * It can be asked about several sets of routes, and surveys a table once for the same feeds.
 */
final class FlowSurvey {
  private record Surveyed(Target target, Problems problems) {}

  private final JobServers servers;
  private final JobSpec job;
  private final SourceSurvey source;
  private final DestinationSurvey destination;
  private final Optional<History> history;
  private final boolean isOneServer;
  private final Map<List<String>, Surveyed> byRouteIds = new HashMap<>();

  /** {@code history} is absent if the destination could not be asked. */
  FlowSurvey(
      JobServers servers,
      SourceSurvey source,
      DestinationSurvey destination,
      Optional<History> history,
      boolean isOneServer) {
    this.servers = servers;
    this.job = servers.job();
    this.source = source;
    this.destination = destination;
    this.history = history;
    this.isOneServer = isOneServer;
  }

  List<Flow> flows(List<Route> routes, Problems problems) {
    if (isOneServer) {
      refuseReadingOwnWrites(routes, problems);
    }
    // Only the tables that the job has written are read in bulk. The others rarely exist yet.
    history.ifPresent(
        known ->
            problems.check(
                () ->
                    destination.readAhead(
                        routes.stream()
                            .map(Route::target)
                            .distinct()
                            .filter(name -> !known.into(name).isEmpty())
                            .toList())));
    Map<TableName, Target> targets = new LinkedHashMap<>();
    routes.stream()
        .collect(Collectors.groupingBy(Route::target, LinkedHashMap::new, Collectors.toList()))
        .forEach(
            (name, own) -> {
              Surveyed surveyed =
                  byRouteIds.computeIfAbsent(
                      own.stream().map(Route::id).toList(), ids -> survey(own));
              targets.put(name, surveyed.target());
              problems.addAll(surveyed.problems());
            });
    // While DDL goes round the shards, a route may write to a column under its old name.
    Map<String, Route> fed = new HashMap<>();
    targets
        .values()
        .forEach(
            target -> target.feeds().forEach(feed -> fed.put(feed.route().id(), feed.route())));
    List<Flow> flows =
        group(routes.stream().map(route -> requireNonNull(fed.get(route.id()))).toList(), targets);
    if (history.isEmpty()) {
      return flows;
    }
    problems.check(() -> destination.refuseSameNames(targets.keySet(), problems));
    if (problems.isEmpty()) {
      new RevisionChecks(history.get(), problems).run(flows);
    }
    if (!history.get().differences().isFinished(flows)) {
      flows.forEach(
          flow ->
              problems.check(
                  () ->
                      Cycles.check(
                          flow,
                          source.sessions(),
                          destination.sessions(),
                          history.get(),
                          job.existing(),
                          problems)));
    }
    return flows;
  }

  /** Where the destination has a problem, a stand-in lets the source's checks go on. */
  private Surveyed survey(List<Route> routes) {
    List<Target.Feed> feeds = routes.stream().map(servers::feed).toList();
    Problems problems = new Problems();
    Target target =
        history
            .flatMap(known -> problems.attempt(() -> destination.target(feeds, known, problems)))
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
                        feeds,
                        InPlace.NOT_NEEDED));
    return new Surveyed(target, problems);
  }

  /**
   * A flow that the job has had stays when its last table is dropped or removed, as it has a log
   * and state.
   */
  private List<Flow> group(List<Route> routes, Map<TableName, Target> targets) {
    Map<Ends, List<Route>> byEnds =
        routes.stream()
            .collect(Collectors.groupingBy(Ends::of, LinkedHashMap::new, Collectors.toList()));
    Set<String> earlier = history.map(known -> known.entries().keySet()).orElse(Set.of());
    servers.ends(source.catalogs()).stream()
        .filter(ends -> earlier.contains(ends.flow(job.name())))
        .forEach(ends -> byEnds.putIfAbsent(ends, List.of()));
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
                  servers.destination(ends.destination()) instanceof TransactionlessDatabase
                      ? Consistency.ROWS
                      : job.consistency(),
                  job.unfitValues(),
                  copyShare,
                  ends.source(),
                  ends.destination(),
                  servers.source(ends.source()),
                  servers.destination(ends.destination()),
                  own,
                  ownTargets));
        });
    return flows;
  }

  /** For a job whose two ends are one server. It also counts tables that do not exist yet. */
  private void refuseReadingOwnWrites(List<Route> routes, Problems problems) {
    Set<TableName> written =
        routes.stream().map(Route::target).map(destination::fold).collect(Collectors.toSet());
    Set<String> namespaces = written.stream().map(TableName::namespace).collect(Collectors.toSet());
    source
        .select(
            new TableSelector(source.naming(), new Problems()),
            catalog ->
                source.tablesOf(catalog, written).stream()
                    .filter(table -> namespaces.contains(destination.fold(table).namespace()))
                    .toList())
        .stream()
        .map(Selection::source)
        .filter(table -> written.contains(destination.fold(table)))
        .forEach(
            table ->
                problems.add(
                    table
                        + ": source and destination are the same server, and the job would write"
                        + " into this table and read it too. Send it elsewhere with NewDBName,"
                        + " NewSchemaName or NewTableName, to a name that the objects do not"
                        + " match."));
  }
}
