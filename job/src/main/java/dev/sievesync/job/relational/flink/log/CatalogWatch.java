package dev.sievesync.job.relational.flink.log;

import dev.sievesync.job.engine.source.ChangeLog;
import dev.sievesync.job.engine.source.LogPosition;
import dev.sievesync.job.relational.plan.Flow;
import dev.sievesync.udf.objects.Route;
import dev.sievesync.udf.problem.PlanOutdatedException;
import dev.sievesync.udf.row.TableName;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.function.Supplier;
import org.apache.flink.util.IOUtils;
import org.jspecify.annotations.Nullable;

/** Looks at the source and the ledger every few seconds, for what the log does not show. */
final class CatalogWatch {
  private static final Duration INTERVAL = Duration.ofSeconds(3);
  private static final int ROUNDS_PER_RETENTION_CHECK = 5;

  private final Flow flow;
  private final ChangeLog log;
  private final StaleTables stale;
  private volatile @Nullable LogPosition goal;
  private volatile long retainedBytes;
  private @Nullable Connection destination;

  CatalogWatch(Flow flow, ChangeLog log, StaleTables stale) {
    this.flow = flow;
    this.log = log;
    this.stale = stale;
  }

  /** Runs until it is interrupted. */
  void run(Supplier<@Nullable LogPosition> reader) throws SQLException, InterruptedException {
    try {
      watch(reader);
    } finally {
      IOUtils.closeQuietly(destination);
    }
  }

  private void watch(Supplier<@Nullable LogPosition> reader)
      throws SQLException, InterruptedException {
    LogPosition end = log.end();
    for (int round = 0; ; round++) {
      for (TableName table : log.silentlyAltered()) {
        stale.record(table, PlanOutdatedException.ALTERED);
      }
      flow.newcomers().find().ifPresent(stale::outdate);
      if (round > 0 && flow.routes().stream().anyMatch(Route::isKeyless)) {
        lookAtLedger();
      }
      goal = end;
      LogPosition reached = reader.get();
      if (reached != null && round % ROUNDS_PER_RETENTION_CHECK == 1) {
        retainedBytes = log.retainedBytes(reached);
      }
      Thread.sleep(INTERVAL.toMillis());
    }
  }

  /** A repair asks there for a table with no key to be copied again. */
  private void lookAtLedger() {
    try {
      destination = destination == null ? flow.destination().connect() : destination;
      stale.requireNoneRecorded(destination);
    } catch (PlanOutdatedException e) {
      stale.outdate(String.valueOf(e.getMessage()));
    } catch (SQLException e) {
      // The next round tries again, and the sink reports a destination that stays away.
      IOUtils.closeQuietly(destination);
      destination = null;
    }
  }

  /** Where the log ended when the watch began. It is withheld until the first look is over. */
  @Nullable LogPosition goal() {
    return goal;
  }

  long retainedBytes() {
    return retainedBytes;
  }
}
