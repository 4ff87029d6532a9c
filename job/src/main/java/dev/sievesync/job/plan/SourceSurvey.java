package dev.sievesync.job.plan;

import dev.sievesync.job.engine.Catalog;
import dev.sievesync.job.engine.ChangeLog;
import dev.sievesync.job.engine.Failures;
import dev.sievesync.job.engine.SourceDatabase;
import dev.sievesync.job.engine.Sql;
import dev.sievesync.job.ledger.Ledger;
import dev.sievesync.udf.filter.RowFilter;
import dev.sievesync.udf.objects.ColumnSelector;
import dev.sievesync.udf.objects.Route;
import dev.sievesync.udf.objects.Selection;
import dev.sievesync.udf.objects.TableSelector;
import dev.sievesync.udf.problem.BadInputException;
import dev.sievesync.udf.problem.Problems;
import dev.sievesync.udf.row.Column;
import dev.sievesync.udf.row.TableName;
import dev.sievesync.udf.row.TableSchema;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The part of planning that asks the source. */
final class SourceSurvey implements AutoCloseable {
  private final JobServers servers;
  private final Problems problems;
  private final Sessions sessions;
  private final Map<String, List<TableName>> tables = new HashMap<>();
  private final TableSelector selector;

  SourceSurvey(JobServers servers, Problems problems) {
    this.servers = servers;
    this.problems = problems;
    this.sessions =
        new Sessions(servers.job().source(), catalog -> servers.source(catalog).connect());
    this.selector = new TableSelector(servers.naming(), problems);
  }

  ServerFacts server() {
    return inCatalog(servers.naming().sourceCatalog(), ServerFacts::of);
  }

  /** The routes that have no problem. */
  List<Route> routes() {
    return select(selector, this::tablesOf).stream()
        .flatMap(selection -> problems.attempt(() -> route(selection)).stream())
        .toList();
  }

  List<String> notes() {
    return selector.notes();
  }

  private List<Selection> select(TableSelector into, Function<String, List<TableName>> tablesOf) {
    List<String> catalogs = inCatalog(servers.naming().sourceCatalog(), Catalog::catalogs);
    servers.job().objects().forEach(rule -> into.apply(rule, catalogs, tablesOf));
    return into.selections();
  }

  private List<TableName> tablesOf(String catalog) {
    return tables.computeIfAbsent(
        catalog,
        unused ->
            inCatalog(catalog, Catalog::tables).stream()
                .filter(table -> !Ledger.isBookkeeping(table))
                .toList());
  }

  private Route route(Selection selection) {
    TableName name = selection.source();
    SourceDatabase source = servers.source(name.catalog());
    TableSchema table =
        inCatalog(name.catalog(), catalog -> catalog.describe(name))
            .orElseThrow(
                () ->
                    new BadInputException(
                        name + ": the table was dropped a moment ago. Try again."));
    String condition = selection.settings().filterCondition();
    Optional<RowFilter> filter =
        condition.isEmpty()
            ? Optional.empty()
            : problems.attempt(
                () ->
                    sessions.ask(
                        name.catalog(),
                        connection -> source.compileFilter(connection, table, condition)));
    Route route = ColumnSelector.route(selection, table, filter.orElse(null));
    sessions.run(name.catalog(), connection -> checkReadable(connection, source, route));
    return route;
  }

  private void checkReadable(Connection connection, SourceDatabase source, Route route)
      throws SQLException {
    TableName name = route.source().name();
    try {
      Sql.execute(
          connection,
          "SELECT %s FROM %s LIMIT 0"
              .formatted(
                  source.quoteAll(route.layout().stream().map(Column::name).toList()),
                  source.qualify(name)));
    } catch (SQLException e) {
      if (!Failures.stateOf(e).startsWith("42")) {
        throw e;
      }
      problems.add(
          name
              + ": the user may not read all of this table. Run: "
              + source.grantSelect(connection, name));
    }
  }

  /** For a job whose two ends are one server. It also counts tables that do not exist yet. */
  void refuseReadingOwnWrites(List<Route> routes, UnaryOperator<TableName> fold) {
    Set<TableName> written =
        routes.stream().map(Route::target).map(fold).collect(Collectors.toSet());
    Function<String, List<TableName>> withTargets =
        catalog ->
            Stream.concat(
                    tablesOf(catalog).stream(),
                    written.stream().filter(table -> table.catalog().equals(catalog)))
                .distinct()
                .toList();
    select(new TableSelector(servers.naming(), new Problems()), withTargets).stream()
        .map(Selection::source)
        .filter(table -> written.contains(fold.apply(table)))
        .forEach(
            table ->
                problems.add(
                    table
                        + ": source and destination are the same server, and the job would write"
                        + " into this table and read it too. Send it elsewhere with NewDBName,"
                        + " NewSchemaName or NewTableName, to a name that the objects do not"
                        + " match."));
  }

  void checkLog(Flow flow, ChangeLog.Stage stage) {
    check(flow.routes().get(0).source().name().catalog(), flow.log(), stage);
  }

  /** Reports the server's settings even though no table got as far as a flow. */
  void checkServerLog() {
    String catalog = servers.naming().sourceCatalog();
    check(
        catalog,
        servers.source(catalog).changeLog(Flow.nameOf(servers.job().name(), "", ""), List.of()),
        ChangeLog.Stage.BEING_CREATED);
  }

  private void check(String catalog, ChangeLog log, ChangeLog.Stage stage) {
    problems.check(
        () -> sessions.run(catalog, connection -> log.check(connection, stage, problems)));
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
