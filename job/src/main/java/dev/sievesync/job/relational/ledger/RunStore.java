package dev.sievesync.job.relational.ledger;

import dev.sievesync.job.engine.destination.DestinationDatabase;
import dev.sievesync.job.engine.jdbc.Errands;
import dev.sievesync.job.engine.jdbc.Failures;
import dev.sievesync.job.runtime.report.LastRun;
import java.sql.SQLException;
import java.util.function.UnaryOperator;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Keeps a job's {@link LastRun} among its {@link Reports}, where the job has a ledger. */
public record RunStore(DestinationDatabase destination, String job) {
  private static final Logger LOG = LoggerFactory.getLogger(RunStore.class);

  public void update(UnaryOperator<LastRun> change) throws SQLException {
    Errands.run(
        destination,
        connection -> {
          Ledger ledger = new Ledger(destination, connection, job);
          if (!ledger.origins().isEmpty()) {
            ledger.reports().write(change.apply(ledger.reports().lastRun()));
          }
        });
  }

  /**
   * Records a failure that Flink will not restart the job for. On a cluster, only the operator that
   * fails knows of it. Returns the failure, to be thrown.
   */
  public RuntimeException recordIfFinal(RuntimeException failure) {
    try {
      if (Failures.forbidsRestart(failure)) {
        update(last -> last.failedNow(failure));
      }
    } catch (SQLException | RuntimeException e) {
      LOG.debug("The failure could not be recorded at the destination", e);
    }
    return failure;
  }
}
