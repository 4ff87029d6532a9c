package dev.sievesync.job.source;

import dev.sievesync.job.ledger.LedgerEntry;
import dev.sievesync.job.ledger.RouteRecord;
import dev.sievesync.job.plan.Flow;
import dev.sievesync.job.run.PlanOutdatedException;
import dev.sievesync.udf.row.TableName;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The source tables that the log cannot keep right any more. Each is recorded at the destination
 * before the reader goes past it, so that the next plan copies it again whatever crashes.
 */
final class StaleTables {
  private final Flow flow;
  private final LedgerEntry entry;
  private volatile @Nullable PlanOutdatedException first;

  StaleTables(Flow flow, LedgerEntry entry) {
    this.flow = flow;
    this.entry = entry;
  }

  /** A restart inside Flink may resume past the place where a table went stale. */
  void requireNoneRecorded() throws SQLException {
    try (Connection connection = flow.destination().connect()) {
      for (RouteRecord route : flow.ledger(connection).current(entry).routes().values()) {
        if (!route.stale().isEmpty()) {
          throw new PlanOutdatedException(route.outline().source() + ": " + route.stale());
        }
      }
    }
  }

  synchronized void record(TableName table, String cause) throws SQLException {
    try (Connection connection = flow.destination().connect()) {
      flow.ledger(connection)
          .markStale(entry, route -> route.outline().source().equals(table.id()), cause);
    }
    if (first == null) {
      first = new PlanOutdatedException(table + ": " + cause);
    }
  }

  Optional<PlanOutdatedException> found() {
    return Optional.ofNullable(first);
  }
}
