package dev.sievesync.job.relational.survey;

import dev.sievesync.job.engine.jdbc.Catalog;
import dev.sievesync.job.engine.source.ChangeLog;
import dev.sievesync.job.relational.ledger.Bookkeeping;
import dev.sievesync.job.relational.ledger.LedgerEntry;
import dev.sievesync.job.relational.plan.Ends;
import dev.sievesync.job.relational.plan.Evolution;
import dev.sievesync.job.relational.plan.History;
import dev.sievesync.job.relational.plan.JobServers;
import dev.sievesync.udf.objects.ColumnRule;
import dev.sievesync.udf.objects.Naming;
import dev.sievesync.udf.objects.Route;
import dev.sievesync.udf.objects.Selection;
import dev.sievesync.udf.objects.TableSelector;
import dev.sievesync.udf.problem.Problems;
import dev.sievesync.udf.row.TableName;
import dev.sievesync.udf.row.TableSchema;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Planning's sessions at the source, and the tables that it has found there. The surveys of the
 * routes and the log use the same sessions.
 */
final class SourceSurvey implements AutoCloseable {
  private final JobServers servers;
  private final Sessions sessions;
  private final RouteSurvey routes;
  private final Map<String, List<TableName>> tables = new HashMap<>();
  private final Map<TableName, TableSchema> schemas = new HashMap<>();
  private final Set<String> notes = new LinkedHashSet<>();
  private @Nullable Naming naming;
  private @Nullable List<String> catalogs;

  SourceSurvey(JobServers servers) {
    this.servers = servers;
    this.sessions =
        new Sessions(servers.job().source(), catalog -> servers.source(catalog).connect());
    this.routes = new RouteSurvey(servers, sessions, this);
  }

  ServerFacts server() {
    return inCatalog(servers.naming().sourceCatalog(), ServerFacts::of);
  }

  JobServers withFormerFlows() {
    return sessions.ask(servers.naming().sourceCatalog(), servers::withFormerFlows);
  }

  /** How the objects name tables, with the letter case as this source takes it. */
  Naming naming() {
    if (naming == null) {
      naming =
          servers
              .naming()
              .withSourceCase(inCatalog(servers.naming().sourceCatalog(), Catalog::letterCase));
    }
    return naming;
  }

  List<ColumnRule> columnRules() {
    return servers.job().columns();
  }

  /** Reads the tables for {@link #routes}, and returns those that exist. */
  Map<TableName, TableSchema> describe(Stream<TableName> names) {
    names
        .distinct()
        .collect(Collectors.groupingBy(TableName::catalog))
        .forEach(
            (name, own) -> schemas.putAll(inCatalog(name, catalog -> catalog.describeAll(own))));
    return schemas;
  }

  Map<String, String> generations(TableSchema table) {
    return inCatalog(table.name().catalog(), catalog -> catalog.generations(table));
  }

  /** The tables that have been {@linkplain #describe described}. */
  Map<TableName, TableSchema> schemas() {
    return schemas;
  }

  Sessions sessions() {
    return sessions;
  }

  RouteSurvey routes() {
    return routes;
  }

  /** For a table that was listed, and turned out to be gone when it was described. */
  void forget(TableName table) {
    tables.put(
        table.catalog(),
        tablesOf(table.catalog()).stream().filter(other -> !other.equals(table)).toList());
  }

  Set<String> notes() {
    return notes;
  }

  /** Every table that was there, in the catalogs that the objects name. */
  Set<TableName> tablesSeen() {
    return tables.values().stream().flatMap(List::stream).collect(Collectors.toSet());
  }

  List<String> catalogs() {
    if (catalogs == null) {
      catalogs = inCatalog(servers.naming().sourceCatalog(), Catalog::catalogs);
    }
    return catalogs;
  }

  /** A catalog's tables, and those of {@code others} that would be in it. */
  List<TableName> tablesOf(String catalog, Set<TableName> others) {
    return Stream.concat(
            tablesOf(catalog).stream(),
            others.stream().filter(table -> table.catalog().equals(catalog)))
        .distinct()
        .toList();
  }

  List<Selection> select(TableSelector into, Function<String, List<TableName>> tablesOf) {
    servers.job().objects().forEach(rule -> into.apply(rule, catalogs(), tablesOf));
    return into.selections();
  }

  private List<TableName> tablesOf(String catalog) {
    return tables.computeIfAbsent(catalog, unused -> inCatalog(catalog, SourceSurvey::userTables));
  }

  /** All but the ledgers of jobs that write to this server. */
  static List<TableName> userTables(Catalog catalog) throws SQLException {
    return catalog.tables().stream().filter(table -> !Bookkeeping.includes(table)).toList();
  }

  /** The history with what DDL has done to the routes' tables since. */
  History traceDdl(History history, List<Route> routes, boolean halted) {
    Map<String, Evolution> evolutions = new HashMap<>();
    routes.stream()
        .collect(Collectors.groupingBy(Ends::of))
        .forEach(
            (ends, own) -> {
              String flow = ends.flow(servers.job().name());
              LedgerEntry entry = history.entries().get(flow);
              if (entry != null && entry.hasStarted() && entry.mode().follows()) {
                ChangeLog log = servers.source(ends.source()).changeLog(flow, List.of());
                DdlSurvey survey = new DdlSurvey(history, own, history.passed(entry));
                evolutions.putAll(sessions.ask(ends.source(), unused -> survey.run(log, halted)));
              }
            });
    return history.after(evolutions);
  }

  /** Its notes join this survey's. */
  LogSurvey logs(Optional<History> history, Problems problems) {
    return new LogSurvey(servers, sessions, history, problems, notes);
  }

  private interface CatalogQuery<T> {
    T ask(Catalog catalog) throws SQLException;
  }

  private <T> T inCatalog(String catalog, CatalogQuery<T> query) {
    return sessions.ask(
        catalog, connection -> query.ask(servers.source(catalog).catalog(connection)));
  }

  @Override
  public void close() {
    sessions.close();
  }
}
