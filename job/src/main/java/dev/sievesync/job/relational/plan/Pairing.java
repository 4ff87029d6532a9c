package dev.sievesync.job.relational.plan;

import dev.sievesync.job.engine.destination.DestinationDatabase;
import dev.sievesync.job.engine.destination.TableDesigner;
import dev.sievesync.job.relational.ledger.HeldTable;
import dev.sievesync.udf.objects.Route;
import dev.sievesync.udf.problem.Problems;
import dev.sievesync.udf.row.Column;
import dev.sievesync.udf.row.TableName;
import dev.sievesync.udf.row.TableSchema;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * A destination table as it is, beside the routes that the job file sends to it.
 *
 * @param columns the destination's column for each written name that it has; null if there is no
 *     such table
 */
public record Pairing(
    TableName name,
    DestinationDatabase destination,
    List<Target.Feed> feeds,
    @Nullable Map<String, Column> columns) {

  static Pairing of(
      DestinationDatabase destination,
      TableDesigner designer,
      List<Target.Feed> feeds,
      @Nullable TableSchema table) {
    Route first = feeds.get(0).route();
    if (table == null) {
      return new Pairing(first.target(), destination, feeds, null);
    }
    Map<String, Column> columns = new HashMap<>();
    for (String name : first.targetNames()) {
      table.columns().stream()
          .filter(
              column ->
                  designer.foldColumnName(column.name()).equals(designer.foldColumnName(name)))
          .forEach(column -> columns.put(name, column));
    }
    return new Pairing(first.target(), destination, feeds, columns);
  }

  public boolean hasEveryColumn() {
    return columns != null && columns.size() == feeds.get(0).route().targetNames().size();
  }

  /** Unlike a plan, this needs neither a usable log nor a destination that could be written to. */
  public static List<Pairing> of(JobServers servers, Consumer<HeldTable> held) {
    Problems problems = new Problems();
    try (SourceSurvey source = new SourceSurvey(servers);
        DestinationSurvey destination = new DestinationSurvey(servers)) {
      problems.attempt(source::server);
      problems.attempt(destination::server);
      problems.throwIfAny();
      TableChoice choice = new TableChoice(source, destination.ledger(), problems);
      List<HeldTable> left = choice.known(choice::heldLastTime).held();
      Map<TableName, List<Target.Feed>> feeds =
          source.routes(choice.without(left), problems).stream()
              .map(route -> new Target.Feed(route, servers.source(route.source().name().catalog())))
              .collect(
                  Collectors.groupingBy(
                      feed -> feed.route().target(), LinkedHashMap::new, Collectors.toList()));
      feeds.values().forEach(own -> problems.check(() -> Target.requireAgreement(own)));
      problems.throwIfAny();
      left.forEach(held);
      return destination.pair(feeds);
    }
  }
}
