package dev.sievesync.job.relational.lifecycle;

import static java.util.Objects.requireNonNull;

import dev.sievesync.job.config.Mode;
import dev.sievesync.job.engine.destination.DestinationDatabase;
import dev.sievesync.job.engine.destination.TableDesigner;
import dev.sievesync.job.engine.jdbc.Sql;
import dev.sievesync.job.engine.source.LogPosition;
import dev.sievesync.job.relational.ledger.JobLock;
import dev.sievesync.job.relational.ledger.Ledger;
import dev.sievesync.job.relational.ledger.LedgerEntry;
import dev.sievesync.job.relational.ledger.LedgerTables;
import dev.sievesync.job.relational.ledger.Phase;
import dev.sievesync.job.relational.ledger.RouteRecord;
import dev.sievesync.job.relational.ledger.RouteRecord.Sweep;
import dev.sievesync.job.relational.plan.Flow;
import dev.sievesync.job.relational.plan.History;
import dev.sievesync.job.relational.plan.LogOwner;
import dev.sievesync.job.relational.plan.Plan;
import dev.sievesync.job.relational.plan.Target;
import dev.sievesync.job.relational.write.Scratch;
import dev.sievesync.job.relational.write.Sweeper;
import dev.sievesync.udf.objects.Route;
import dev.sievesync.udf.row.Column;
import dev.sievesync.udf.row.TableName;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;

/**
 * Brings both servers to where the Flink job can start: for the first copy, or for a generation
 * that copies some tables again. Every step can be repeated, and the new generation is recorded
 * last, so a run that was killed here is finished by the next.
 */
final class Setup {

  private final Plan plan;
  private final History history;
  private final Mode mode;
  private final Consumer<String> notices;
  private final Map<String, LedgerEntry> ledger = new HashMap<>();
  private final String incarnation;

  private Setup(Plan plan, Consumer<String> notices) {
    this.plan = plan;
    this.history = plan.history();
    this.mode = plan.job().mode();
    this.notices = notices;
    this.incarnation =
        history.entries().values().stream()
            .map(LedgerEntry::incarnation)
            .findFirst()
            .orElse(UUID.randomUUID().toString());
  }

  /** Returns each flow's entry by its name. The caller holds the job's lock. */
  static Map<String, LedgerEntry> prepare(Plan plan, Consumer<String> notices)
      throws SQLException, InterruptedException {
    Setup setup = new Setup(plan, notices);
    for (List<Flow> flows : plan.flowsByDestination()) {
      flows.forEach(
          flow ->
              plan.history()
                  .started(flow)
                  .ifPresent(entry -> setup.ledger.put(flow.name(), entry)));
      List<Flow> due = flows.stream().filter(setup::needsGeneration).toList();
      if (!due.isEmpty()) {
        setup.prepare(due);
      }
      setup.meetNeighbours(flows, due);
      for (Flow flow : setup.mode.follows() ? flows : List.<Flow>of()) {
        LogOwner.of(flow).label(requireNonNull(setup.ledger.get(flow.name())).incarnation());
      }
      Scratch.reset(flows);
    }
    return setup.ledger;
  }

  /** With no log to replay, nothing would mend what an interrupted copy left, so it starts over. */
  private boolean needsGeneration(Flow flow) {
    return history.started(flow).isEmpty()
        || history.isRevised(flow)
        || (!mode.follows() && history.started(flow).orElseThrow().phase() != Phase.DONE);
  }

  /** The flows share a catalog, and perhaps tables, so they are recorded together. */
  private void prepare(List<Flow> flows) throws SQLException, InterruptedException {
    DestinationDatabase destination = flows.get(0).destination();
    try (Connection connection = destination.connect()) {
      for (Flow flow : flows) {
        logOf(flow).requireOwnLog();
        logOf(flow).requireNoGaps(connection);
      }
      announce(connection, flows);
      for (Flow flow : flows) {
        new Neighbours(flow).announce(connection);
      }
    }
    Map<String, LogPosition> positions = new HashMap<>();
    for (Flow flow : flows) {
      positions.put(flow.name(), logOf(flow).position());
    }
    Optional<JobLock> joining =
        flows.stream().allMatch(flow -> joinedBy(flow).isEmpty())
            ? Optional.empty()
            : Neighbours.lockJoining(destination, notices);
    try {
      beginGeneration(flows, positions);
    } finally {
      joining.ifPresent(JobLock::close);
    }
  }

  private LogSetup logOf(Flow flow) {
    return new LogSetup(plan.job(), history, flow, notices);
  }

  private List<Target> joinedBy(Flow flow) {
    return flow.targets().values().stream()
        .filter(target -> history.into(target.name()).stream().allMatch(RouteRecord::retired))
        .toList();
  }

  private void meetNeighbours(List<Flow> flows, List<Flow> due)
      throws SQLException, InterruptedException {
    try (Connection connection = flows.get(0).destination().connect()) {
      for (Flow flow : flows) {
        if (due.contains(flow)) {
          new Neighbours(flow).awaitNoticed(connection, joinedBy(flow), notices);
        } else if (mode.follows()) {
          new Neighbours(flow).announce(connection);
        }
      }
    }
  }

  private void beginGeneration(List<Flow> flows, Map<String, LogPosition> positions)
      throws SQLException {
    DestinationDatabase destination = flows.get(0).destination();
    try (Connection connection = Sql.untimed(flows.get(0).connectToWrite())) {
      // A job that was planned at the same time as this one has announced itself by now.
      for (Flow flow : flows) {
        new Neighbours(flow).refresh(connection);
      }
      TableDesigner designer = destination.designer(connection);
      TableMaker tables =
          new TableMaker(
              connection, destination, designer, history, plan.job().existing(), new HashSet<>());
      Map<TableName, Target> targets = new LinkedHashMap<>();
      flows.forEach(flow -> targets.putAll(flow.targets()));
      for (Target target : targets.values()) {
        tables.make(target);
      }
      List<LedgerEntry> entries = new ArrayList<>();
      for (Flow flow : flows) {
        LedgerEntry entry =
            new NextGeneration(history, flow)
                .entry(incarnation, requireNonNull(positions.get(flow.name())));
        for (Route route : flow.routes()) {
          if (entry.isCopying(entry.of(route)) && entry.of(route).sweep() != Sweep.NONE) {
            new Sweeper(flow, route).reset(connection, designer);
          }
        }
        entries.add(entry);
        ledger.put(flow.name(), entry);
      }
      flows.get(0).ledger(connection).write(entries);
    }
  }

  /**
   * Records a new flow before it creates anything at the source, so that it knows its own slot. A
   * table that is about to be altered is marked, so that it is copied even if the edit is undone.
   */
  private void announce(Connection connection, List<Flow> flows) throws SQLException {
    Ledger book = flows.get(0).ledger(connection);
    DestinationDatabase destination = flows.get(0).destination();
    new LedgerTables(destination, connection, plan.job().name())
        .create(destination.designer(connection));
    for (Flow flow : flows) {
      Optional<LedgerEntry> started = history.started(flow);
      if (started.isEmpty()) {
        book.write(
            List.of(
                new LedgerEntry(
                    flow.name(),
                    incarnation,
                    0,
                    Phase.PREPARING,
                    mode,
                    LogPosition.NONE,
                    Map.of())));
        continue;
      }
      if (!mode.follows()) {
        notices.accept(
            "The last copy was interrupted, and with no log to mend it, it starts over.");
      }
      book.amend(started.get(), precaution(flow, started.get()));
    }
  }

  private UnaryOperator<RouteRecord> precaution(Flow flow, LedgerEntry entry) {
    Set<RouteRecord.Outline> kept =
        flow.routes().stream().map(flow::outline).collect(Collectors.toSet());
    Map<String, Target> targets =
        flow.targets().values().stream()
            .collect(Collectors.toMap(target -> target.name().id(), target -> target));
    return route -> {
      RouteRecord.Outline old = route.outline();
      if (kept.contains(old) && (!entry.isUnfinished(route) || old.key().isEmpty())) {
        return route;
      }
      RouteRecord marked = route.staleBecause("a run was stopped while it prepared to copy it");
      Target target = targets.get(old.target());
      return target == null
          ? marked
          : marked.beingReshaped(
              target.columns().stream().map(Column::name).toList(),
              target.owners() == null || history.keepsOwners(target) ? old.keyShape() : "");
    };
  }
}
