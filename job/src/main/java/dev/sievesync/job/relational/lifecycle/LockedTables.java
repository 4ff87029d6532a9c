package dev.sievesync.job.relational.lifecycle;

import static java.util.Objects.requireNonNull;

import dev.sievesync.job.engine.destination.DestinationDatabase;
import dev.sievesync.job.relational.flink.SyncGraph;
import dev.sievesync.job.relational.flink.log.PlanKeeper;
import dev.sievesync.job.relational.ledger.HeldTable;
import dev.sievesync.job.relational.ledger.JobLock;
import dev.sievesync.job.relational.ledger.KnownTablesStore;
import dev.sievesync.job.relational.ledger.LedgerEntry;
import dev.sievesync.job.relational.plan.Assignment;
import dev.sievesync.job.relational.plan.Flow;
import dev.sievesync.job.relational.plan.Parcels;
import dev.sievesync.job.relational.plan.Plan;
import dev.sievesync.job.relational.plan.Planner;
import dev.sievesync.job.relational.write.SecondaryIndexes;
import dev.sievesync.job.relational.write.Sequences;
import dev.sievesync.job.runtime.JobKind;
import dev.sievesync.job.runtime.Launch;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A planned job, locked in each of its destination's catalogs. */
public final class LockedTables implements JobKind.Locked {
  private static final Logger LOG = LoggerFactory.getLogger(LockedTables.class);

  private final List<JobLock> locks;
  private final Plan plan;
  private Map<String, LedgerEntry> ledger;
  private volatile @Nullable SourceGuard guard;
  private volatile @Nullable NeighbourWatch watch;

  /** Kept for as long as the embedded Flink's operators may ask for them. */
  private final Map<String, Assignment> lent = new HashMap<>();

  private LockedTables(List<JobLock> locks, Plan plan) {
    this.locks = locks;
    this.plan = plan;
    this.ledger = plan.history().entries();
  }

  /** Plans again if another run moved the job on before this one had the lock. */
  public static LockedTables acquire(Plan plan) throws SQLException, InterruptedException {
    List<JobLock> locks = new ArrayList<>();
    try {
      Map<String, LedgerEntry> ledger = new HashMap<>();
      for (List<Flow> flows : plan.flowsByDestination()) {
        DestinationDatabase destination = flows.get(0).destination();
        if (!destination.catalogExists()) {
          destination.createCatalog();
        }
        locks.add(new JobLock(destination, plan.job().name()));
        try (Connection connection = destination.connect()) {
          ledger.putAll(flows.get(0).ledger(connection).read());
        }
      }
      return new LockedTables(
          locks, ledger.equals(plan.history().entries()) ? plan : Planner.plan(plan.job()));
    } catch (SQLException | InterruptedException | RuntimeException e) {
      locks.forEach(JobLock::close);
      throw e;
    }
  }

  @Override
  public boolean isDone() {
    return plan.history().isFinished(plan.flows());
  }

  @Override
  public Launch prepare(Consumer<String> notices) throws SQLException, InterruptedException {
    guard = new SourceGuard(plan, notices);
    ledger = Setup.prepare(plan, notices);
    if (plan.job().mode().follows()) {
      watch = new NeighbourWatch(plan.flows());
    }
    recordKnownTables();
    return new Launch(
        ledger.values().iterator().next().incarnation(),
        "rows",
        plan.flows().size(),
        environment ->
            plan.flows()
                .forEach(
                    flow -> {
                      byte[] parcel =
                          Parcels.lend(
                              lent.computeIfAbsent(flow.name(), name -> assignment(name, false)));
                      SyncGraph.add(environment, flow, () -> PlanKeeper.of(parcel));
                    }));
  }

  private void recordKnownTables() throws SQLException {
    for (List<Flow> flows : plan.flowsByDestination()) {
      DestinationDatabase destination = flows.get(0).destination();
      try (Connection connection = destination.connect()) {
        new KnownTablesStore(destination, connection, plan.job().name()).write(plan.known());
      }
    }
  }

  @Override
  public List<String> held() {
    return plan.known().held().stream().map(HeldTable::message).toList();
  }

  Assignment assignment(String flow, boolean replansInPlace) {
    return new Assignment(
        plan.flows().stream().filter(each -> each.name().equals(flow)).findFirst().orElseThrow(),
        requireNonNull(ledger.get(flow)),
        replansInPlace,
        plan.flows().size());
  }

  @Override
  public void keepLock() throws InterruptedException {
    Optional.ofNullable(guard).ifPresent(SourceGuard::report);
    Optional.ofNullable(watch).ifPresent(NeighbourWatch::report);
    for (JobLock lock : locks) {
      try {
        lock.keep();
      } catch (SQLException e) {
        LOG.warn("The job's lock cannot be taken again while the destination is out of reach", e);
      }
    }
  }

  @Override
  public void readyForCutOver(Consumer<String> notices) throws SQLException {
    if (isDone()) {
      // A finished copy is not prepared again, and a table may have been held since.
      recordKnownTables();
    }
    for (Flow flow : plan.flows()) {
      try (Connection connection = flow.destination().connect()) {
        SecondaryIndexes.build(flow, connection).forEach(notices);
        Sequences.advance(flow, connection);
      }
    }
  }

  @Override
  public void close() {
    Optional.ofNullable(guard).ifPresent(SourceGuard::close);
    Optional.ofNullable(watch).ifPresent(NeighbourWatch::close);
    locks.forEach(JobLock::close);
  }
}
