package dev.sievesync.job.relational.lifecycle;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.sievesync.job.engine.destination.DestinationDatabase;
import dev.sievesync.job.engine.destination.TableDesigner;
import dev.sievesync.job.engine.jdbc.SilenceWatch;
import dev.sievesync.job.engine.source.LogPosition;
import dev.sievesync.job.relational.ledger.JobLock;
import dev.sievesync.job.relational.ledger.Ledger;
import dev.sievesync.job.relational.ledger.LedgerEntry;
import dev.sievesync.job.relational.ledger.RouteRecord;
import dev.sievesync.job.relational.plan.Flow;
import dev.sievesync.job.relational.plan.LogOwner;
import dev.sievesync.job.relational.plan.Plan;
import dev.sievesync.job.relational.plan.Target;
import dev.sievesync.job.relational.write.Sweeper;
import dev.sievesync.udf.objects.Route;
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
import java.util.function.Consumer;

/**
 * The slow step of a {@link Setup}, for the flows into one catalog: it readies their logs and
 * tables, and records their new generation.
 *
 * @param ledger by flow, the entry as it was last recorded, which this keeps up to date
 */
record Preparation(
    Plan plan,
    String incarnation,
    Map<String, NextGeneration> generations,
    Map<String, LedgerEntry> ledger,
    Consumer<String> notices) {
  void run(List<Flow> flows) throws SQLException, InterruptedException {
    List<Flow> due = flows.stream().filter(flow -> next(flow).isDue()).toList();
    if (!due.isEmpty()) {
      prepare(due);
    }
    finish(flows, due);
  }

  private NextGeneration next(Flow flow) {
    return requireNonNull(generations.get(flow.name()));
  }

  private LogSetup logOf(Flow flow) {
    return new LogSetup(plan.job(), plan.history(), flow, notices);
  }

  /** The flows share a catalog, and perhaps tables, so they are recorded together. */
  private void prepare(List<Flow> flows) throws SQLException, InterruptedException {
    DestinationDatabase destination = flows.get(0).destination();
    try (Connection connection = destination.connect()) {
      for (Flow flow : flows) {
        logOf(flow).requireOwnLog();
      }
      announce(connection, flows);
      for (Flow flow : flows) {
        try (Connection toSource = flow.source().connect()) {
          new Neighbours(flow).announce(toSource, connection);
        }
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

  /** Records a new flow before it creates anything at the source, so that it knows its own slot. */
  private void announce(Connection connection, List<Flow> flows) throws SQLException {
    for (Flow flow : flows) {
      if (!ledger.containsKey(flow.name())) {
        flow.ledger(connection).create();
        LedgerEntry entry =
            new LedgerEntry(flow.name(), incarnation, 0, flow.mode(), LogPosition.NONE, Map.of());
        flow.ledger(connection).write(List.of(new Ledger.Revision(entry, Set.of())));
        ledger.put(flow.name(), entry);
      }
    }
  }

  private List<Target> joinedBy(Flow flow) {
    return flow.targets().values().stream()
        .filter(
            target -> plan.history().into(target.name()).stream().allMatch(RouteRecord::retired))
        .toList();
  }

  /** Waits for the jobs that share a table to notice, and labels each log as this job's. */
  private void finish(List<Flow> flows, List<Flow> due) throws SQLException, InterruptedException {
    try (Connection connection = flows.get(0).destination().connect()) {
      for (Flow flow : flows) {
        if (due.contains(flow)) {
          new Neighbours(flow).awaitNoticed(connection, joinedBy(flow), notices);
        }
        if (flow.mode().follows()) {
          try (Connection toSource = flow.source().connect()) {
            if (!due.contains(flow)) {
              new Neighbours(flow).announce(toSource, connection);
            }
            LogOwner.of(flow).label(toSource, connection, incarnation);
          }
        }
      }
    }
  }

  private void beginGeneration(List<Flow> flows, Map<String, LogPosition> positions)
      throws SQLException, InterruptedException {
    DestinationDatabase destination = flows.get(0).destination();
    try (Connection connection = flows.get(0).connectToWrite();
        SilenceWatch unused = new SilenceWatch(destination, connection)) {
      // A job that was planned at the same time as this one has announced itself by now.
      for (Flow flow : flows) {
        try (Connection toSource = flow.source().connect()) {
          new Neighbours(flow).refresh(toSource, connection);
        }
      }
      TableDesigner designer = destination.designer(connection);
      TableMaker tables =
          new TableMaker(
              connection,
              destination,
              designer,
              plan.history(),
              plan.job().existing(),
              new HashSet<>());
      Map<TableName, Target> targets = new LinkedHashMap<>();
      flows.forEach(flow -> targets.putAll(flow.targets()));
      for (Target target : targets.values()) {
        if (!target.inPlace().applies()) {
          tables.make(target);
        }
      }
      List<Ledger.Revision> revisions = new ArrayList<>();
      for (Flow flow : flows) {
        Ledger.Revision revision =
            next(flow)
                .beginning(
                    requireNonNull(ledger.get(flow.name())),
                    requireNonNull(positions.get(flow.name())));
        for (Route route : flow.routes()) {
          if (!next(flow).keeps(route)
              && revision.entry().of(route).sweep() != RouteRecord.Sweep.NONE) {
            new Sweeper(flow, route).reset(connection, designer);
          }
        }
        revisions.add(revision);
      }
      // A run that has ended meanwhile no longer has the job's lock, and must record nothing.
      if (Thread.interrupted()) {
        throw new InterruptedException();
      }
      flows.get(0).ledger(connection).write(revisions);
      revisions.forEach(revision -> ledger.put(revision.entry().flow(), revision.entry()));
    }
  }
}
