package dev.sievesync.job.relational.flink.log;

import dev.sievesync.job.relational.ledger.Ledger;
import dev.sievesync.job.relational.ledger.LedgerEntry;
import dev.sievesync.job.relational.ledger.RouteRecord;
import dev.sievesync.job.relational.plan.Flow;
import dev.sievesync.udf.problem.PlanOutdatedException;
import dev.sievesync.udf.row.TableName;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.HashSet;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The source tables that the log cannot keep right any more. Each is recorded at the destination
 * before the reader goes past it, so that the next plan copies it again whatever crashes.
 */
final class StaleTables {
  private final Flow flow;
  private final LedgerEntry entry;
  private final Set<TableName> recorded = new HashSet<>();
  private volatile @Nullable PlanOutdatedException first;

  StaleTables(Flow flow, LedgerEntry entry) {
    this.flow = flow;
    this.entry = entry;
  }

  /** A restart inside Flink may resume past the place where a table went stale. */
  void requireNoneRecorded(Connection destination) throws SQLException {
    for (RouteRecord route : flow.ledger(destination).current(entry).routes().values()) {
      if (!route.stale().isEmpty() && !route.retired()) {
        throw new PlanOutdatedException(route.outline().source() + ": " + route.stale());
      }
    }
  }

  /**
   * The tables that its changes cascade to go stale with it, as those changes are no longer read.
   */
  synchronized void record(TableName table, String cause) throws SQLException {
    if (recorded.contains(table)) {
      return;
    }
    try (Connection connection = flow.destination().connect()) {
      Ledger ledger = flow.ledger(connection);
      ledger.markStale(
          entry,
          route ->
              route.outline().source().equals(table)
                  ? cause
                  : route.outline().reads(table)
                      ? "changes cascade to it from " + table + ", where " + cause
                      : "");
    }
    recorded.add(table);
    outdate(table + ": " + cause);
  }

  /** For a cause that the next plan finds by itself. */
  synchronized void outdate(String cause) {
    if (first == null) {
      first = new PlanOutdatedException(cause);
    }
  }

  Optional<PlanOutdatedException> found() {
    return Optional.ofNullable(first);
  }
}
