package dev.sievesync.job.relational.survey;

import dev.sievesync.job.config.Endpoint;
import dev.sievesync.job.engine.Engines;
import dev.sievesync.job.engine.jdbc.Catalog;
import dev.sievesync.job.engine.source.SourceDatabase;
import dev.sievesync.job.relational.plan.Flow;
import dev.sievesync.job.relational.plan.Plan;
import dev.sievesync.udf.objects.Hierarchy;
import dev.sievesync.udf.objects.TableSelector;
import dev.sievesync.udf.problem.Problems;
import dev.sievesync.udf.row.TableName;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Notices the changes to the source's set of tables that call for a new plan: a table that the
 * objects take has appeared, or a held one has gone or been mended.
 */
public final class NewTables {
  private final Plan plan;
  private final HeldWatch held;

  public NewTables(Plan plan) {
    this.plan = plan;
    this.held = new HeldWatch(plan.job(), plan.known().held());
  }

  /**
   * Looks in a flow's source catalog, and says why the job needs a new plan, if it does. What
   * belongs to no flow is checked together with the plan's first.
   */
  public Optional<String> find(Flow flow, Connection toSource) throws SQLException {
    Catalog own = flow.source().catalog(toSource);
    Optional<String> cause = findIn(flow.sourceCatalog(), SourceSurvey.userTables(own));
    if (cause.isPresent() || !flow.name().equals(plan.flows().get(0).name())) {
      return cause;
    }
    if (plan.naming().source() != Hierarchy.DATABASE_TABLE) {
      for (String catalog : withoutFlow(own.catalogs())) {
        cause = findIn(catalog, tablesOf(catalog));
        if (cause.isPresent()) {
          return cause;
        }
      }
    }
    return held.find();
  }

  /** Those of the source's catalogs that the objects name, and that no flow reads yet. */
  private List<String> withoutFlow(List<String> catalogs) {
    Set<String> followed =
        plan.flows().stream().map(Flow::sourceCatalog).collect(Collectors.toSet());
    return plan.job().objects().stream()
        .flatMap(rule -> plan.naming().sourceCatalogs(rule, catalogs).stream())
        .filter(catalog -> !followed.contains(catalog))
        .distinct()
        .toList();
  }

  private Optional<String> findIn(String catalog, List<TableName> tables) {
    Set<TableName> known = plan.tablesSeen();
    if (!known.containsAll(tables)) {
      Optional<TableName> found =
          chosen(catalog, tables).filter(table -> !known.contains(table)).findFirst();
      if (found.isPresent()) {
        return Optional.of(found.get() + ": the table is new at the source");
      }
    }
    return TableChoice.sources(plan.known().held()).stream()
        .filter(table -> table.catalog().equals(catalog) && !tables.contains(table))
        .findFirst()
        .map(table -> table + ": the held table is gone from the source");
  }

  private Stream<TableName> chosen(String catalog, List<TableName> tables) {
    TableSelector selector = new TableSelector(plan.naming(), new Problems());
    plan.job()
        .objects()
        .forEach(
            rule ->
                selector.apply(
                    rule, List.of(catalog), asked -> asked.equals(catalog) ? tables : List.of()));
    return selector.matched().stream();
  }

  private List<TableName> tablesOf(String catalog) throws SQLException {
    Endpoint source = plan.job().source();
    SourceDatabase database = Engines.of(source).source(source, catalog);
    try (Connection connection = database.connect()) {
      return SourceSurvey.userTables(database.catalog(connection));
    }
  }
}
