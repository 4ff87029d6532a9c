package dev.sievesync.job.relational.survey;

import dev.sievesync.job.config.Endpoint;
import dev.sievesync.job.config.Existing;
import dev.sievesync.job.engine.DestinationOnlyEngine;
import dev.sievesync.job.engine.Engines;
import dev.sievesync.job.engine.destination.DestinationDatabase;
import dev.sievesync.job.engine.destination.TableDesigner;
import dev.sievesync.job.relational.ledger.Bookkeeping;
import dev.sievesync.job.relational.ledger.Links;
import dev.sievesync.job.relational.ledger.Links.Feed;
import dev.sievesync.job.relational.ledger.Links.Origin;
import dev.sievesync.job.relational.ledger.OtherWriter;
import dev.sievesync.job.relational.plan.Flow;
import dev.sievesync.job.relational.plan.History;
import dev.sievesync.job.relational.plan.OwnTable;
import dev.sievesync.job.relational.plan.Target;
import dev.sievesync.job.support.Digest;
import dev.sievesync.udf.objects.Route;
import dev.sievesync.udf.problem.Problems;
import dev.sievesync.udf.row.TableName;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Finds chains of jobs that would bring a table's changes back to it. A job can ask only its own
 * two servers, so each passes on in its {@link Links} what it finds in those at its source.
 */
public final class Cycles {
  private final Flow flow;
  private final String source;
  private final Set<String> jobsAtSource;
  private final Map<String, List<Feed>> feedsAtSource;

  public Cycles(Flow flow, Connection toSource) throws SQLException {
    this.flow = flow;
    this.source =
        Digest.of(flow.source().catalog(toSource).lastingIdentity(), flow.sourceCatalog());
    Map<String, List<Links>> links = Links.readAll(flow.source(), toSource);
    this.jobsAtSource = links.keySet();
    this.feedsAtSource =
        links.values().stream()
            .flatMap(List::stream)
            .flatMap(each -> each.feeds().stream())
            .collect(Collectors.groupingBy(Feed::target));
  }

  /** Whether the flow's destination could be a job's source. */
  public static boolean arePossible(Flow flow) {
    return !(Engines.of(flow.destination().endpoint()) instanceof DestinationOnlyEngine);
  }

  static void check(
      Flow flow,
      Sessions source,
      Sessions destination,
      History history,
      Existing existing,
      Problems problems) {
    // A table that does not exist yet is no job's source.
    if (!arePossible(flow) || flow.targets().values().stream().noneMatch(Target::exists)) {
      return;
    }
    source.run(
        flow.sourceCatalog(),
        toSource -> {
          Cycles cycles = new Cycles(flow, toSource);
          cycles.checkReadable(toSource, history, problems);
          destination.run(
              flow.destinationCatalog(),
              toDestination -> {
                cycles.find(toDestination).forEach(problems::add);
                if (existing == Existing.REPLACE) {
                  cycles.checkEmptying(toSource, toDestination, history, problems);
                }
              });
        });
  }

  /**
   * Refuses {@code existing: replace} where the source replicates the destination. {@link #find}
   * notices that only once the job's links have been replicated, and by then the job may have
   * emptied a table that it has yet to read.
   */
  private void checkEmptying(
      Connection toSource, Connection toDestination, History history, Problems problems)
      throws SQLException {
    TableDesigner designer = flow.destination().designer(toDestination);
    Set<String> read =
        flow.routes().stream()
            .map(route -> designer.foldTableName(route.source().name().id()))
            .collect(Collectors.toSet());
    List<TableName> emptied =
        flow.targets().values().stream()
            .filter(target -> target.exists() && history.into(target.name()).isEmpty())
            .map(Target::name)
            .filter(name -> read.contains(designer.foldTableName(name.id())))
            .toList();
    if (!emptied.isEmpty()
        && flow.source().catalog(toSource).replicates(flow.destination().catalog(toDestination))) {
      problems.add(
          "%s: the source seems to replicate the destination, so `existing: replace` would empty this table at both. Send it elsewhere with NewDBName or NewTableName. If the destination only has the server_id of the source's primary, empty its tables yourself and leave `existing` out."
              .formatted(emptied.get(0)));
    }
  }

  /**
   * Refuses a source table that another job made, if the user may not read that job's ledger, since
   * a cycle could then go unseen. The table's comment, which names that job, is always readable.
   */
  private void checkReadable(Connection toSource, History history, Problems problems)
      throws SQLException {
    List<Route> joining =
        flow.routes().stream()
            .filter(route -> flow.target(route).exists() && history.of(route).isEmpty())
            .toList();
    if (joining.isEmpty()) {
      return;
    }
    Endpoint endpoint = flow.source().endpoint();
    DestinationDatabase written = Engines.of(endpoint).destination(endpoint, flow.sourceCatalog());
    TableDesigner designer = written.designer(toSource);
    Set<String> seen = new HashSet<>(jobsAtSource);
    for (Route route : joining) {
      Optional<String> maker =
          new OwnTable(designer, flow.job(), route.source().name()).otherMaker();
      if (maker.isPresent()
          && seen.add(maker.get())
          && OtherWriter.isHidden(written, toSource, maker.get())) {
        problems.add(
            "%s: the job %s made this table, and the source's user may not read where that job takes its rows from. If they come from %s, the jobs would form a cycle. Grant the user SELECT on all of %s."
                .formatted(
                    route.source().name(),
                    maker.get(),
                    route.target(),
                    Bookkeeping.flowsTable(maker.get()).namespace()));
      }
    }
  }

  /** A problem for each of the flow's routes that would close a cycle. */
  public List<String> find(Connection toDestination) throws SQLException {
    if (feedsAtSource.isEmpty()) {
      return List.of();
    }
    TableDesigner designer = flow.destination().designer(toDestination);
    String destination =
        Digest.of(
            flow.destination().catalog(toDestination).lastingIdentity(), flow.destinationCatalog());
    List<String> problems = new ArrayList<>();
    for (Route route : flow.routes()) {
      Feed feed = feed(route, designer);
      if (isReplicatedToSource(feed)) {
        problems.add(
            "%s: the source replicates the destination, so the job would read what it writes to this table. Run `sievesync drop`, and send it elsewhere with NewDBName or NewTableName."
                .formatted(route.target()));
      }
      feed.beyond().stream()
          .filter(origin -> origin.server().equals(destination))
          .filter(origin -> origin.table().equals(feed.target()))
          .findFirst()
          .ifPresent(
              origin ->
                  problems.add(
                      "%s: the jobs %s form a cycle: a change to this table would come back to it, again and again. Run `sievesync drop` for one of them, or leave the table out. If one was dropped already, run those after it once, in this order."
                          .formatted(route.target(), String.join(", ", origin.jobs()))));
    }
    return problems;
  }

  /** The job wrote its links to the destination, and finds them beside the table that it reads. */
  private boolean isReplicatedToSource(Feed own) {
    return feedsAtSource.getOrDefault(own.source().table(), List.of()).stream()
        .anyMatch(
            found -> found.source().equals(own.source()) && found.target().equals(own.target()));
  }

  public List<Feed> feeds(TableDesigner designer) {
    return flow.routes().stream().map(route -> feed(route, designer)).toList();
  }

  private Feed feed(Route route, TableDesigner designer) {
    TableName from = route.source().name();
    String table = Digest.of(from.namespace(), from.name());
    return new Feed(
        Digest.of(
            designer.foldTableName(route.target().namespace()),
            designer.foldTableName(route.target().name())),
        new Origin(source, table, List.of(flow.job())),
        through(originsOf(table, new HashSet<>()), List.of(flow.job())));
  }

  /** Every table whose changes reach one of the source's. */
  private List<Origin> originsOf(String table, Set<String> visited) {
    List<Origin> origins = new ArrayList<>();
    for (Feed feed :
        visited.add(table) ? feedsAtSource.getOrDefault(table, List.of()) : List.<Feed>of()) {
      Origin next = feed.source();
      // What this job recorded before an edit says nothing about its present routes.
      if (next.jobs().equals(List.of(flow.job())) && next.server().equals(source)) {
        continue;
      }
      origins.add(next);
      // For a feed within this server, follow the links themselves: what its job recorded is out of
      // date if that job is stopped.
      origins.addAll(
          next.server().equals(source)
              ? through(originsOf(next.table(), visited), next.jobs())
              : feed.beyond());
    }
    return origins;
  }

  private static List<Origin> through(List<Origin> origins, List<String> jobs) {
    return origins.stream()
        .map(
            origin ->
                new Origin(
                    origin.server(),
                    origin.table(),
                    Stream.concat(origin.jobs().stream(), jobs.stream()).toList()))
        .toList();
  }
}
