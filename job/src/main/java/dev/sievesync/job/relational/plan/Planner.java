package dev.sievesync.job.relational.plan;

import dev.sievesync.job.config.JobSpec;
import dev.sievesync.job.engine.Engine;
import dev.sievesync.job.engine.Engines;
import dev.sievesync.job.relational.ledger.KnownTables;
import dev.sievesync.udf.objects.DatabaseRule;
import dev.sievesync.udf.objects.Naming;
import dev.sievesync.udf.objects.Route;
import dev.sievesync.udf.objects.TableRule;
import dev.sievesync.udf.problem.PlanOutdatedException;
import dev.sievesync.udf.problem.Problems;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Checks a job against both servers, changing nothing, and makes its plan. */
public final class Planner {
  private static final Logger LOG = LoggerFactory.getLogger(Planner.class);

  private final JobServers servers;
  private final JobSpec job;
  private final Problems problems;

  private final boolean halted;

  private Planner(JobServers servers, Problems problems, boolean halted) {
    this.halted = halted;
    this.job = servers.job();
    this.servers = servers;
    this.problems = problems;
  }

  /** Throws every problem at once. */
  public static Plan plan(JobSpec job) {
    return plan(job, false);
  }

  /** {@code halted} says that a reader has met DDL, which the catalog need not show. */
  public static Plan plan(JobSpec job, boolean halted) {
    while (true) {
      try {
        return attempt(job, halted);
      } catch (PlanOutdatedException e) {
        LOG.debug("DDL came in the middle of planning", e);
      }
    }
  }

  private static Plan attempt(JobSpec job, boolean halted) {
    Problems problems = new Problems();
    JobServers named = JobServers.of(job);
    try (SourceSurvey source = new SourceSurvey(named)) {
      Optional<ServerFacts> from = problems.attempt(source::server);
      JobServers servers =
          from.flatMap(reached -> problems.attempt(source::withFormerFlows)).orElse(named);
      try (DestinationSurvey destination = new DestinationSurvey(servers)) {
        return new Planner(servers, problems, halted).plan(from, source, destination);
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
    Optional<History> recorded =
        to.flatMap(reached -> problems.attempt(() -> destination.history(problems)));
    TableChoice choice = new TableChoice(source, recorded.orElseGet(History::none), problems);
    KnownTables known =
        choice.known(
            selections ->
                recorded
                    .flatMap(
                        past ->
                            problems.attempt(
                                () -> Admission.screen(servers, source, past, choice, selections)))
                    .orElse(List.of()));
    boolean isOneServer = from.map(ServerFacts::identity).equals(to.map(ServerFacts::identity));
    List<Route> routes = source.routes(choice.without(known.held()), problems);
    Optional<History> history =
        recorded.map(
            past -> problems.attempt(() -> source.traceDdl(past, routes, halted)).orElse(past));
    List<Flow> flows =
        new FlowSurvey(servers, source, destination, history, isOneServer)
            .flows(routes, known.held(), problems);
    if (job.mode().follows()) {
      source.logs(history, problems).check(flows);
    }
    problems.throwIfAny();
    return new Plan(
        job,
        from.orElseThrow().version(),
        to.orElseThrow().version(),
        flows,
        history.orElseThrow(),
        known,
        Stream.of(
                source.notes(),
                destination.notes(),
                new RevisionNotes(history.orElseThrow()).describe(flows))
            .flatMap(Collection::stream)
            .toList());
  }
}
