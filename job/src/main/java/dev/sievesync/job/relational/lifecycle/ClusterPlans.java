package dev.sievesync.job.relational.lifecycle;

import dev.sievesync.job.config.JobSpec;
import dev.sievesync.job.relational.PlanPrinter;
import dev.sievesync.job.relational.flink.log.PlanKeeper;
import dev.sievesync.job.relational.plan.Assignment;
import dev.sievesync.job.relational.plan.Flow;
import dev.sievesync.job.relational.plan.Parcels;
import dev.sievesync.job.relational.plan.Plan;
import dev.sievesync.udf.problem.BadInputException;
import dev.sievesync.udf.problem.CannotContinueException;
import dev.sievesync.udf.problem.PlanOutdatedException;
import java.io.IOException;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Plans a job, sets it up and holds its lock on a cluster's JobManager, for the sources of all its
 * flows.
 */
public final class ClusterPlans {
  private static final Logger LOG = LoggerFactory.getLogger(ClusterPlans.class);
  private static final Map<UUID, ClusterPlans> BY_SUBMISSION = new ConcurrentHashMap<>();

  private final JobSpec job;
  private final Set<String> flows;

  /** By flow, the source that has the present plan. */
  private final Map<String, Keeper> served = new HashMap<>();

  private @Nullable LockedTables locked;

  private ClusterPlans(JobSpec job, Set<String> flows) {
    this.job = job;
    this.flows = flows;
  }

  /** {@code flows} are those that the job graph has. */
  public static PlanKeeper keeper(UUID submission, JobSpec job, Set<String> flows, String flow) {
    return BY_SUBMISSION.computeIfAbsent(submission, unused -> new ClusterPlans(job, flows))
    .new Keeper(flow);
  }

  /** A flow that asks a second time has been restarted, and with it the whole job. */
  private synchronized Assignment open(Keeper keeper) throws SQLException, InterruptedException {
    if (locked == null || served.containsKey(keeper.flow)) {
      release();
      locked = prepare();
    }
    served.put(keeper.flow, keeper);
    // The source may have been closed while it waited.
    Assignment assignment = locked.assignment(keeper.flow, true);
    releaseIfUnused();
    return assignment;
  }

  private LockedTables prepare() throws SQLException, InterruptedException {
    Plan plan = SourceGuard.plan(job, LOG::warn);
    if (!plan.flows().stream().map(Flow::name).collect(Collectors.toSet()).equals(flows)) {
      throw new CannotContinueException(
          "The objects now take another set of source databases. Submit the job again, from its"
              + " last checkpoint.");
    }
    LockedTables acquired;
    try {
      acquired = LockedTables.acquire(plan);
    } catch (BadInputException e) {
      // The lock of a JobManager that was lost takes a while to lapse.
      throw new PlanOutdatedException(String.valueOf(e.getMessage()));
    }
    try {
      PlanPrinter.summary(plan).forEach(LOG::info);
      if (!acquired.isDone()) {
        acquired.prepare(LOG::info);
      }
      return acquired;
    } catch (SQLException | InterruptedException | RuntimeException e) {
      acquired.close();
      throw e;
    }
  }

  private synchronized void releaseIfUnused() {
    if (served.values().stream().allMatch(keeper -> keeper.closed)) {
      release();
    }
  }

  private void release() {
    if (locked != null) {
      locked.close();
    }
    locked = null;
    served.clear();
  }

  private final class Keeper implements PlanKeeper {
    private final String flow;
    private volatile boolean closed;

    Keeper(String flow) {
      this.flow = flow;
    }

    @Override
    public byte[] open() throws SQLException, InterruptedException, IOException {
      return Parcels.pack(ClusterPlans.this.open(this));
    }

    @Override
    public void keepLock() throws InterruptedException {
      synchronized (ClusterPlans.this) {
        if (locked != null) {
          locked.keepLock();
        }
      }
    }

    /** Flink gives a source little time to close, and another may be planning just now. */
    @Override
    public void close() {
      closed = true;
      new Thread(ClusterPlans.this::releaseIfUnused, "sievesync-release").start();
    }
  }
}
