package dev.sievesync.job.tables;

import dev.sievesync.job.config.Existing;
import dev.sievesync.job.config.Mode;
import dev.sievesync.job.engine.DestinationDatabase;
import dev.sievesync.job.engine.Failures;
import dev.sievesync.job.engine.LogPosition;
import dev.sievesync.job.engine.Sql;
import dev.sievesync.job.engine.TableDesigner;
import dev.sievesync.job.ledger.LedgerEntry;
import dev.sievesync.job.ledger.Phase;
import dev.sievesync.job.plan.Flow;
import dev.sievesync.job.plan.Plan;
import dev.sievesync.job.plan.Target;
import dev.sievesync.job.sink.Owners;
import dev.sievesync.udf.row.TableName;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.Consumer;

/**
 * Brings both servers to where the Flink job can start. Every step can be repeated, so a run that
 * was killed here is finished by the next, and one that has begun to copy is left as it is.
 */
final class Setup {
  private static final LogPosition NO_POSITION = new LogPosition("", "", 0);

  private final Plan plan;
  private final Consumer<String> notices;
  private final Map<String, LedgerEntry> ledger;
  private final String incarnation;

  private Setup(Plan plan, Consumer<String> notices) {
    this.plan = plan;
    this.notices = notices;
    this.ledger = new HashMap<>(plan.ledger());
    // With no log to replay, nothing would mend what an interrupted copy left, so it starts over.
    boolean startsOver = !plan.job().mode().follows();
    this.incarnation =
        ledger.values().stream()
            .filter(entry -> !startsOver)
            .map(LedgerEntry::incarnation)
            .findFirst()
            .orElse(UUID.randomUUID().toString());
  }

  /** Returns each flow's entry by its name. The caller holds the job's lock. */
  static Map<String, LedgerEntry> prepare(Plan plan, Consumer<String> notices)
      throws SQLException, InterruptedException {
    Setup setup = new Setup(plan, notices);
    Collection<List<Flow>> byCatalog = plan.flowsByDestination();
    for (List<Flow> flows : byCatalog) {
      setup.announce(flows);
    }
    for (List<Flow> flows : byCatalog) {
      setup.complete(flows);
    }
    setup.ledger.keySet().retainAll(plan.flows().stream().map(Flow::name).toList());
    return setup.ledger;
  }

  /** Records the job before it creates anything at the source, so that it knows its own slot. */
  private void announce(List<Flow> flows) throws SQLException {
    if (phase(flows) == Phase.PREPARING) {
      DestinationDatabase destination = flows.get(0).destination();
      try (Connection connection = destination.connect()) {
        flows.get(0).ledger(connection).create(destination.designer(connection));
        record(connection, flows, Phase.PREPARING, Map.of());
      }
    }
  }

  private void complete(List<Flow> flows) throws SQLException, InterruptedException {
    Mode mode = plan.job().mode();
    boolean fresh = phase(flows) == Phase.PREPARING;
    if (!fresh && mode.follows()) {
      return;
    }
    DestinationDatabase destination = flows.get(0).destination();
    List<Target> targets =
        flows.stream().flatMap(flow -> flow.targets().values().stream()).distinct().toList();
    try (Connection connection = destination.connect()) {
      TableDesigner designer = destination.designer(connection);
      if (!fresh) {
        notices.accept(
            "The last copy was interrupted, and with no log to mend it, it starts over.");
        record(connection, flows, Phase.COPYING, Map.of());
        for (Target target : targets) {
          removeOwnRows(connection, destination, target);
        }
        return;
      }
      for (Target target : targets) {
        create(connection, destination, designer, target);
      }
    }
    Map<String, LogPosition> starts = new HashMap<>();
    for (Flow flow : flows) {
      starts.put(flow.name(), mode.follows() ? flow.log().create(notices) : NO_POSITION);
    }
    try (Connection connection = destination.connect()) {
      for (Target target : targets) {
        if (target.exists() && plan.job().existing() == Existing.REPLACE) {
          empty(connection, destination.qualify(target.name()));
        }
      }
      record(connection, flows, mode.copies() ? Phase.COPYING : Phase.FOLLOWING, starts);
    }
  }

  private static void create(
      Connection connection, DestinationDatabase destination, TableDesigner designer, Target target)
      throws SQLException {
    try {
      if (!designer.namespaceExists(target.name().namespace())) {
        Sql.execute(connection, designer.createNamespace(target.name().namespace()));
      }
      if (!target.exists()) {
        Sql.execute(connection, target.createStatement());
      }
      TableName owners = target.owners();
      if (owners != null) {
        Sql.execute(
            connection,
            "DROP TABLE IF EXISTS " + destination.qualify(owners),
            Owners.createStatement(destination, designer, target));
      }
    } catch (SQLException e) {
      throw Failures.about(target.name() + ": the table cannot be created", e);
    }
  }

  private void removeOwnRows(Connection connection, DestinationDatabase destination, Target target)
      throws SQLException {
    TableName owners = target.owners();
    if (owners == null) {
      empty(connection, destination.qualify(target.name()));
    } else {
      Sql.execute(connection, Owners.deleteOwnedStatement(destination, target));
      empty(connection, destination.qualify(owners));
    }
  }

  /** TRUNCATE is much faster, but takes a privilege that writing does not. */
  private static void empty(Connection connection, String table) throws SQLException {
    try {
      Sql.execute(connection, "TRUNCATE TABLE " + table);
    } catch (SQLException e) {
      if (!Failures.stateOf(e).startsWith("42")) {
        throw e;
      }
      Sql.execute(connection, "DELETE FROM " + table);
    }
  }

  /** The flows into one catalog are recorded together, so they are in one phase until they copy. */
  private Phase phase(List<Flow> flows) {
    LedgerEntry entry = ledger.get(flows.get(0).name());
    return entry == null ? Phase.PREPARING : entry.phase();
  }

  private void record(
      Connection connection, List<Flow> flows, Phase phase, Map<String, LogPosition> starts)
      throws SQLException {
    List<LedgerEntry> entries =
        flows.stream()
            .map(
                flow ->
                    new LedgerEntry(
                        flow.name(),
                        incarnation,
                        phase,
                        starts.getOrDefault(flow.name(), NO_POSITION),
                        flow.fingerprint()))
            .toList();
    flows.get(0).ledger(connection).write(entries);
    entries.forEach(entry -> ledger.put(entry.flow(), entry));
  }
}
