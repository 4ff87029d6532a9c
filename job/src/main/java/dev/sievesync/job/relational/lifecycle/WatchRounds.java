package dev.sievesync.job.relational.lifecycle;

import static java.util.Objects.requireNonNull;

import dev.sievesync.job.engine.jdbc.Failures;
import dev.sievesync.job.engine.source.LogPosition;
import dev.sievesync.job.relational.plan.Plan;
import dev.sievesync.udf.problem.PlanOutdatedException;
import dev.sievesync.udf.row.TableName;
import java.sql.SQLException;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Has the {@link PlanWatch} of the last set-up look whenever there is a reason, and gives the
 * readers their goal once it finds nothing left to do.
 */
final class WatchRounds {
  private static final Logger LOG = LoggerFactory.getLogger(WatchRounds.class);
  private static final long WATCH_MILLIS = 3_000;

  private final Readers readers;
  private final Semaphore due;
  private volatile @Nullable PlanWatch watch;
  private volatile long indexStatementsChecked;

  /** {@code due} has a permit when the ledger is worth a look. */
  WatchRounds(Readers readers, Semaphore due) {
    this.readers = readers;
    this.due = due;
  }

  void follow(Setup setup) {
    watch = new PlanWatch(setup);
  }

  /** Waits for a reason to look, or a few seconds, and throws if the plan is outdated. */
  void look(Plan plan) throws SQLException, InterruptedException {
    boolean asked =
        readers.haltedAt().isPresent() || due.tryAcquire(WATCH_MILLIS, TimeUnit.MILLISECONDS);
    due.drainPermits();
    Optional<TableName> halt = readers.haltedAt();
    if (halt.isPresent()) {
      throw new PlanOutdatedException(halt.get(), PlanOutdatedException.ALTERED);
    }
    PlanWatch current = requireNonNull(watch);
    checkIndexes(current);
    long serial = readers.goalSerial();
    if (asked && current.checkLedger() && !readers.hasGoal()) {
      // The logs' ends are taken before the catalogs are checked. So when a reader gets to its
      // goal, the job has noticed all DDL before it.
      Map<String, LogPosition> ends = current.ends();
      current.checkServers();
      if (!current.checkAllTables(() -> readers.haltedAt().isPresent())) {
        return;
      }
      if (!plan.job().mode().follows()) {
        Wrapup.forgetLinks(plan);
      }
      readers.setGoal(serial, ends);
    } else if (!asked) {
      current.checkRoutinely();
    }
  }

  private void checkIndexes(PlanWatch current) throws SQLException {
    long statements = readers.indexStatements();
    if (statements != indexStatementsChecked) {
      current.checkIndexes();
      indexStatementsChecked = statements;
    }
  }

  /** Whether the readers' goal still stands. If not, it is withdrawn. */
  boolean confirmGoal() throws SQLException {
    try {
      if (readers.hasGoal() && requireNonNull(watch).checkLedger()) {
        checkIndexes(requireNonNull(watch));
        return requireNonNull(watch).checkAllTables(() -> false);
      }
    } catch (PlanOutdatedException e) {
      due.release();
    } catch (SQLException e) {
      if (!Failures.mayPass(e)) {
        throw e;
      }
      LOG.debug("The job could not look at its tables", e);
    }
    readers.withdrawGoal();
    return false;
  }
}
