package dev.sievesync.job.relational.survey;

import dev.sievesync.job.config.JobSpec;
import dev.sievesync.job.engine.destination.Constraints;
import dev.sievesync.job.engine.destination.DestinationDatabase;
import dev.sievesync.job.engine.destination.TableDesigner;
import dev.sievesync.job.engine.jdbc.Catalog;
import dev.sievesync.job.relational.design.TargetSurvey;
import dev.sievesync.job.relational.ledger.OtherWriter;
import dev.sievesync.job.relational.plan.History;
import dev.sievesync.job.relational.plan.JobServers;
import dev.sievesync.job.relational.plan.KnownTarget;
import dev.sievesync.job.relational.plan.Target;
import dev.sievesync.udf.problem.Problems;
import dev.sievesync.udf.row.TableName;
import dev.sievesync.udf.row.TableSchema;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/** Planning's sessions at the destination, and the tables that it has surveyed there. */
final class DestinationSurvey implements AutoCloseable {
  private final JobServers servers;
  private final JobSpec job;
  private final Sessions sessions;
  private final Set<String> notes = new LinkedHashSet<>();
  private final Map<TableName, List<String>> newNamespaces = new HashMap<>();
  private final Set<TableName> namespaces = new HashSet<>();
  private final Set<String> missingCatalogs = new HashSet<>();
  private final Map<TableName, TableSchema> described = new HashMap<>();
  private final String firstCatalog;
  private final Map<String, TableDesigner> designers = new HashMap<>();
  private final Map<String, OtherWriter.Survey> writers = new HashMap<>();
  private final Map<TableName, KnownTarget> targets = new HashMap<>();
  private final EarlierTargets earlier = new EarlierTargets(this::hasOtherWriters);
  private final Map<TableName, Constraints> constraints = new HashMap<>();

  DestinationSurvey(JobServers servers) {
    this.servers = servers;
    this.job = servers.job();
    this.firstCatalog = servers.destinationCatalogs().get(0);
    this.sessions = new Sessions(job.destination(), this::open);
  }

  private Connection open(String catalog) throws SQLException {
    DestinationDatabase database = servers.destination(catalog);
    Optional<Connection> existing = database.connectIfExists();
    if (existing.isPresent()) {
      return existing.get();
    }
    missingCatalogs.add(catalog);
    return database.connectToServer();
  }

  ServerFacts server() {
    return sessions.ask(
        firstCatalog,
        connection -> ServerFacts.of(servers.destination(firstCatalog).catalog(connection)));
  }

  /** Equal for two names that are one table at the destination. */
  TableName fold(TableName table) {
    TableDesigner designer = designer(firstCatalog);
    return new TableName(
        table.catalog(),
        designer.foldTableName(table.namespace()),
        designer.foldTableName(table.name()));
  }

  void refuseSameNames(Collection<TableName> names, Problems problems) {
    Map<TableName, TableName> byFoldedName = new HashMap<>();
    for (TableName name : names) {
      TableName other = byFoldedName.putIfAbsent(fold(name), name);
      if (other != null) {
        problems.add(
            "%s and %s are one table at the destination, which ignores letter case. Rename one with NewTableName."
                .formatted(name, other));
      }
    }
  }

  /** Reads in a few queries what {@link #target} would ask about each of these tables. */
  void readAhead(List<TableName> tables) {
    describeAll(tables.stream().filter(table -> earlier.assumed(table).isEmpty()).toList());
    tables.stream()
        .filter(
            table ->
                described.containsKey(table)
                    && earlier.lastSeen(table).isEmpty()
                    && !constraints.containsKey(table))
        .collect(Collectors.groupingBy(TableName::catalog))
        .forEach(
            (catalog, names) ->
                constraints.putAll(
                    sessions.ask(
                        catalog,
                        connection ->
                            servers.destination(catalog).constraintsInBulk(connection, names))));
  }

  Sessions sessions() {
    return sessions;
  }

  EarlierTargets earlier() {
    return earlier;
  }

  Map<TableName, KnownTarget> targets() {
    return targets;
  }

  Target target(List<Target.Feed> feeds, History history, Problems problems) {
    TableName name = feeds.get(0).route().target();
    Optional<Target> assumed = earlier.assumed(name);
    if (assumed.isPresent()) {
      // The next plan that looks at the table compares it with how it was last seen.
      targets.put(name, earlier.lastSeen(name).orElseThrow());
      return assumed.get();
    }
    KnownTarget known =
        Optional.ofNullable(described.get(name))
            .flatMap(now -> earlier.reuse(name, feeds, now, history))
            .orElseGet(() -> survey(feeds, history, problems));
    targets.put(name, known);
    return known.target();
  }

  private boolean hasOtherWriters(TableName name) {
    return !sessions
        .ask(name.catalog(), connection -> otherWriters(name.catalog(), connection))
        .into(name)
        .isEmpty();
  }

  private KnownTarget survey(List<Target.Feed> feeds, History history, Problems problems) {
    TableName name = feeds.get(0).route().target();
    DestinationDatabase database = servers.destination(name.catalog());
    TableDesigner designer = designer(name.catalog());
    return sessions.ask(
        name.catalog(),
        connection -> {
          // A run checks its privileges for a table once.
          boolean isInUse = described.containsKey(name) && earlier.had(name);
          Optional<TableSchema> found =
              !isInUse && isInNewNamespace(name, designer, problems)
                  ? Optional.empty()
                  : describe(name, database.catalog(connection));
          List<OtherWriter> others =
              missingCatalogs.contains(name.catalog())
                  ? List.of()
                  : otherWriters(name.catalog(), connection).into(name);
          return new KnownTarget(
              new TargetSurvey(
                      job,
                      database,
                      designer,
                      connection,
                      history,
                      others,
                      Optional.ofNullable(constraints.get(name)),
                      problems,
                      notes)
                  .target(feeds, found),
              found.orElse(null));
        });
  }

  private void describeAll(List<TableName> tables) {
    tables.stream()
        .filter(table -> !described.containsKey(table))
        .collect(Collectors.groupingBy(TableName::catalog))
        .forEach(
            (catalog, names) ->
                ifExists(
                    catalog,
                    connection ->
                        described.putAll(
                            servers.destination(catalog).catalog(connection).describeAll(names))));
  }

  private Optional<TableSchema> describe(TableName table, Catalog catalog) throws SQLException {
    TableSchema found = described.get(table);
    return found == null ? catalog.describe(table) : Optional.of(found);
  }

  private OtherWriter.Survey otherWriters(String catalog, Connection connection)
      throws SQLException {
    OtherWriter.Survey survey = writers.get(catalog);
    if (survey == null) {
      survey =
          new OtherWriter.Survey(
              servers.destination(catalog), connection, designer(catalog), job.name());
      writers.put(catalog, survey);
    }
    return survey;
  }

  /**
   * Checks the privileges too: those for a namespace that is yet to be made hold for all its
   * tables.
   */
  private boolean isInNewNamespace(TableName table, TableDesigner designer, Problems problems)
      throws SQLException {
    TableName namespace = new TableName(table.catalog(), table.namespace(), "");
    List<String> denied = newNamespaces.get(namespace);
    if (denied == null) {
      denied = designer.privilegeProblems(table);
      if (!namespaces.contains(namespace) && !designer.namespaceExists(table.namespace())) {
        newNamespaces.put(namespace, denied);
      } else {
        namespaces.add(namespace);
      }
    }
    denied.forEach(problems::add);
    return newNamespaces.containsKey(namespace);
  }

  Set<String> notes() {
    return notes;
  }

  /** The tables as they are, whether or not they could be written to. */
  List<Pairing> pair(Map<TableName, List<Target.Feed>> feeds, History history) {
    describeAll(List.copyOf(feeds.keySet()));
    return feeds.entrySet().stream()
        .map(
            table ->
                Pairing.of(
                    servers.destination(table.getKey().catalog()),
                    designer(table.getKey().catalog()),
                    table.getValue(),
                    described.get(table.getKey()),
                    history))
        .toList();
  }

  List<String> privilegeProblems(String catalog, TableName table) {
    TableDesigner designer = designer(catalog);
    return sessions.ask(catalog, connection -> designer.privilegeProblems(table));
  }

  /** Does nothing if the catalog is yet to be created. */
  void ifExists(String catalog, Sessions.Check check) {
    sessions.run(
        catalog,
        connection -> {
          if (!missingCatalogs.contains(catalog)) {
            check.run(connection);
          }
        });
  }

  LedgerSurvey ledger() {
    return new LedgerSurvey(servers, this);
  }

  private TableDesigner designer(String catalog) {
    return designers.computeIfAbsent(
        catalog, unused -> sessions.ask(catalog, servers.destination(catalog)::designer));
  }

  @Override
  public void close() {
    sessions.close();
  }
}
