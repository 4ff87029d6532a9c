package dev.sievesync.job.relational.plan;

import static org.apache.commons.lang3.exception.ExceptionUtils.getRootCause;

import dev.sievesync.job.config.Endpoint;
import dev.sievesync.job.config.JobSpec;
import dev.sievesync.job.engine.Engine;
import dev.sievesync.job.engine.Engines;
import dev.sievesync.job.engine.destination.DestinationDatabase;
import dev.sievesync.job.engine.jdbc.Failures;
import dev.sievesync.job.engine.source.SourceDatabase;
import dev.sievesync.job.relational.ledger.Ledger;
import dev.sievesync.udf.objects.Naming;
import dev.sievesync.udf.objects.Route;
import dev.sievesync.udf.problem.BadInputException;
import dev.sievesync.udf.problem.Problems;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * The engines of a job's two servers, found with no connection.
 *
 * @param former the flows that the objects no longer name, once {@link #withFormerFlows} has looked
 */
public record JobServers(
    JobSpec job, Engine sourceEngine, Engine destinationEngine, Naming naming, List<Ends> former) {

  public static JobServers of(JobSpec job) {
    Problems problems = new Problems();
    Optional<Engine> source = problems.attempt(() -> engine(job.source()));
    Optional<Engine> destination = problems.attempt(() -> engine(job.destination()));
    problems.throwIfAny();
    Engine from = source.orElseThrow();
    Engine to = destination.orElseThrow();
    return new JobServers(
        job,
        from,
        to,
        new Naming(
            from.hierarchy(),
            from.defaultCatalog(job.source()),
            to.hierarchy(),
            to.defaultCatalog(job.destination())),
        List.of());
  }

  private static Engine engine(Endpoint endpoint) {
    Engine engine = Engines.of(endpoint);
    endpoint.resolvedUser();
    endpoint.resolvedPassword();
    engine.defaultCatalog(endpoint);
    return engine;
  }

  public SourceDatabase source(String catalog) {
    return sourceEngine.source(job.source(), catalog);
  }

  /** The catalog in the source's URL, through which the server as a whole is asked. */
  public SourceDatabase sourceServer() {
    return source(naming.sourceCatalog());
  }

  public Target.Feed feed(Route route) {
    return new Target.Feed(route, source(route.source().name().catalog()));
  }

  public DestinationDatabase destination(String catalog) {
    return destinationEngine.destination(job.destination(), catalog);
  }

  /** Every catalog that the job can write to. */
  public List<String> destinationCatalogs() {
    return Stream.concat(
            job.objects().stream().map(naming::targetCatalog),
            former.stream().map(Ends::destination))
        .distinct()
        .toList();
  }

  /** Those of the {@link #destinationCatalogs} that exist. */
  public List<DestinationDatabase> existingDestinations() throws SQLException {
    List<DestinationDatabase> found = new ArrayList<>();
    for (String catalog : destinationCatalogs()) {
      DestinationDatabase destination = destination(catalog);
      try (Connection connection = destination.connectIfExists().orElse(null)) {
        if (connection != null) {
          found.add(destination);
        }
      }
    }
    return found;
  }

  /** Every flow that the job can have, given the source's catalogs. */
  public List<Ends> ends(List<String> catalogs) {
    return Stream.concat(
            job.objects().stream()
                .flatMap(
                    rule ->
                        naming.sourceCatalogs(rule, catalogs).stream()
                            .map(catalog -> new Ends(catalog, naming.targetCatalog(rule)))),
            former.stream())
        .distinct()
        .toList();
  }

  /**
   * Adds the flows that an edit of the objects has left behind. The source would keep their logs
   * for ever if the job forgot them.
   */
  public JobServers withFormerFlows(Connection toSource) throws SQLException {
    SourceDatabase server = sourceServer();
    List<String> catalogs = server.catalog(toSource).catalogs();
    Set<String> logs = new HashSet<>(server.keptLogs(toSource));
    ends(catalogs).forEach(ends -> logs.remove(ends.flow(job.name())));
    logs.removeIf(name -> !name.startsWith(Flow.prefixOf(job.name())));
    try {
      return logs.isEmpty()
          ? this
          : new JobServers(job, sourceEngine, destinationEngine, naming, recorded(logs, catalogs));
    } catch (SQLException e) {
      throw failure(job.destination(), e);
    }
  }

  /**
   * Those of the logs that this destination's ledgers know. The rest may belong to another job of
   * the same name.
   */
  private List<Ends> recorded(Set<String> logs, List<String> sourceCatalogs) throws SQLException {
    DestinationDatabase server = destination(destinationCatalogs().get(0));
    List<String> catalogs;
    try (Connection connection = server.connectToServer()) {
      catalogs = server.catalog(connection).catalogs();
    }
    List<Ends> found = new ArrayList<>();
    for (Ends ends :
        sourceCatalogs.stream()
            .flatMap(from -> catalogs.stream().map(to -> new Ends(from, to)))
            .filter(each -> logs.contains(each.flow(job.name())))
            .toList()) {
      DestinationDatabase destination = destination(ends.destination());
      try (Connection connection = destination.connect()) {
        if (new Ledger(destination, connection, job.name())
            .read()
            .containsKey(ends.flow(job.name()))) {
          found.add(ends);
        }
      }
    }
    return found;
  }

  /** What to tell the user when a server cannot be reached or asked. */
  public static BadInputException failure(Endpoint endpoint, SQLException cause) {
    String state = Failures.stateOf(cause);
    Throwable root = getRootCause(cause);
    String reason = String.valueOf(cause.getMessage()).lines().findFirst().orElse("");
    if (state.startsWith("28")) {
      return new BadInputException(
          endpoint + ": the server refused the login: " + reason + ". Check user and password.",
          cause);
    }
    if (state.startsWith("08")) {
      return new BadInputException(
          "%s: cannot connect: %s. Check the host, the port and the TLS options, and that the server is running."
              .formatted(endpoint, root instanceof IOException ? root.toString() : reason),
          cause);
    }
    return new BadInputException(endpoint + ": the server answered: " + reason, cause);
  }
}
