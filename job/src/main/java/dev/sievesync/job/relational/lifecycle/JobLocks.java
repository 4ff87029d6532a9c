package dev.sievesync.job.relational.lifecycle;

import dev.sievesync.job.engine.destination.DestinationDatabase;
import dev.sievesync.job.relational.ledger.JobLock;
import dev.sievesync.job.relational.ledger.LedgerEntry;
import dev.sievesync.job.relational.plan.Flow;
import dev.sievesync.job.relational.plan.Plan;
import dev.sievesync.job.relational.survey.Planner;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A job's lock in each of its destination's catalogs. */
final class JobLocks implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(JobLocks.class);

  private final Map<String, JobLock> locks = new ConcurrentHashMap<>();

  /**
   * Takes the locks that a plan needs and that are not yet held. Returns the plan, or a new one if
   * another run moved the job on before this one had them.
   */
  Plan acquire(Plan plan) throws SQLException, InterruptedException {
    boolean moved = false;
    for (List<Flow> flows : plan.flowsByDestination()) {
      Flow flow = flows.get(0);
      DestinationDatabase destination = flow.destination();
      if (locks.containsKey(flow.destinationCatalog())) {
        continue;
      }
      try (Connection connection = connectOrCreate(destination)) {
        locks.put(flow.destinationCatalog(), new JobLock(destination, flow.job()));
        flow.ledger(connection).cutoverStage().requireNone(flow.job());
        Map<String, LedgerEntry> now = flow.ledger(connection).read();
        Map<String, LedgerEntry> planned = plan.history().entries();
        moved |=
            !planned.entrySet().containsAll(now.entrySet())
                || flows.stream()
                    .anyMatch(
                        each -> planned.containsKey(each.name()) && !now.containsKey(each.name()));
      }
    }
    return moved ? acquire(Planner.plan(plan.job())) : plan;
  }

  private static Connection connectOrCreate(DestinationDatabase destination) throws SQLException {
    Optional<Connection> existing = destination.connectIfExists();
    if (existing.isPresent()) {
      return existing.get();
    }
    destination.createCatalog();
    return destination.connect();
  }

  /** Throws if another process has taken the job. */
  void keep() {
    for (JobLock lock : locks.values()) {
      try {
        lock.keep();
      } catch (SQLException e) {
        LOG.debug("The job's lock cannot be taken again while the destination is out of reach", e);
      }
    }
  }

  @Override
  public void close() {
    locks.values().forEach(JobLock::close);
  }
}
