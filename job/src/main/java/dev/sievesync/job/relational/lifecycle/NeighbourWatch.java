package dev.sievesync.job.relational.lifecycle;

import dev.sievesync.job.relational.plan.Flow;
import dev.sievesync.udf.problem.PlanOutdatedException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.apache.flink.util.concurrent.ExecutorThreadFactory;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Refreshes a running job's {@link Neighbours} every few seconds, on a thread of its own. */
final class NeighbourWatch implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(NeighbourWatch.class);
  private static final long INTERVAL_SECONDS = 4;

  private final List<Flow> flows;
  private final ScheduledExecutorService timer =
      Executors.newSingleThreadScheduledExecutor(new ExecutorThreadFactory("sievesync-neighbours"));
  private volatile @Nullable PlanOutdatedException outdated;

  @SuppressWarnings("FutureReturnValueIgnored") // The task keeps its own failures.
  NeighbourWatch(List<Flow> flows) {
    this.flows = flows;
    timer.scheduleWithFixedDelay(this::look, INTERVAL_SECONDS, INTERVAL_SECONDS, TimeUnit.SECONDS);
  }

  private void look() {
    for (Flow flow : flows) {
      try (Connection connection = flow.destination().connect()) {
        new Neighbours(flow).refresh(connection);
      } catch (PlanOutdatedException e) {
        outdated = e;
      } catch (SQLException | RuntimeException e) {
        // The next round tries again, and the operators report a server that stays away.
        LOG.debug("The job could not look for other jobs", e);
      }
    }
  }

  /** Throws if the job has to be planned again. */
  void report() {
    PlanOutdatedException found = outdated;
    if (found != null) {
      throw found;
    }
  }

  @Override
  public void close() {
    timer.shutdownNow();
  }
}
