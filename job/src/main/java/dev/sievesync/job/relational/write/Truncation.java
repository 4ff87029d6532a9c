package dev.sievesync.job.relational.write;

import dev.sievesync.job.engine.destination.DestinationDatabase;
import dev.sievesync.job.engine.destination.TransactionlessDatabase;
import dev.sievesync.job.engine.jdbc.Failures;
import dev.sievesync.job.engine.jdbc.SilenceWatch;
import dev.sievesync.job.engine.jdbc.Sql;
import dev.sievesync.job.relational.ledger.LaneMarks;
import dev.sievesync.job.relational.ledger.Ledger;
import dev.sievesync.job.relational.ledger.LedgerEntry;
import dev.sievesync.job.relational.ledger.Phase;
import dev.sievesync.job.relational.ledger.RouteState;
import dev.sievesync.job.relational.plan.Assignment;
import dev.sievesync.job.relational.plan.Flow;
import dev.sievesync.job.relational.plan.Target;
import dev.sievesync.udf.objects.Route;
import dev.sievesync.udf.row.TableName;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLTimeoutException;
import java.sql.Statement;
import java.util.List;

/**
 * Deletes a route's rows where its source table was truncated. Every lane brings the truncation,
 * and the first writer to get there does it for all, while it keeps the others waiting.
 */
public final class Truncation {

  private static final int MOST_WAIT_SECONDS = 2;

  /** Has a writer roll back, do the truncation, and try again. */
  static final class DueException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    final String route;
    final long sequence;

    DueException(String route, long sequence) {
      this.route = route;
      this.sequence = sequence;
    }
  }

  private final Flow flow;
  private final LedgerEntry entry;
  private final Route route;

  Truncation(Assignment plan, Route route) {
    this.flow = plan.flow();
    this.entry = plan.entry();
    this.route = route;
  }

  /** It may be repeated, as no later change is applied until {@code connection} has committed. */
  void run(Connection connection, long sequence) throws SQLException {
    Ledger ledger = flow.ledger(connection);
    ledger.lanes().lock(entry, LaneMarks.ALL);
    RouteState state = ledger.states(entry).of(route.id());
    if (state.truncated() >= sequence
        || !(state.phase() == Phase.MERGING || state.phase() == Phase.FOLLOWING)) {
      return;
    }
    Target target = flow.target(route);
    boolean alone =
        target.feeds().size() == 1
            && (target.owners() == null || entry.of(route).copied())
            && target.others().isEmpty()
            && !target.isShared()
            && entry.routes().values().stream()
                    .filter(other -> other.outline().target().equals(target.name().id()))
                    .count()
                == 1;
    // With no locks, a second writer could empty the table after the first has gone on.
    if (flow.destination() instanceof TransactionlessDatabase
        || !(alone || (target.owners() != null && entry.of(route).copied()))) {
      ledger.states(entry).suspend(route.id(), "the table was truncated at the source");
      return;
    }
    // On MySQL, TRUNCATE would commit the transaction that holds the locks.
    try (Connection other = flow.destination().limitWaits(flow.connectToWrite());
        SilenceWatch unused = new SilenceWatch(flow.destination(), other)) {
      flow.ledger(other).witnesses(entry).discard(List.of(route.id()));
      if (alone) {
        // TRUNCATE would wait for the build, and every table for TRUNCATE.
        SecondaryIndexes.cancel(
            flow.job(), List.of(target.name()), flow.destination().designer(other));
        empty(flow.destination(), other, target.name());
        if (target.owners() != null) {
          empty(flow.destination(), other, target.owners());
        }
      } else {
        new Sweeper(flow, route).deleteOwn(other);
      }
    }
    ledger.states(entry).recordTruncation(route.id(), sequence);
  }

  /**
   * TRUNCATE is much faster, but takes a privilege that writing does not, a foreign key can forbid
   * it, and it waits for the table's readers while it holds up new ones.
   */
  public static void empty(DestinationDatabase database, Connection connection, TableName table)
      throws SQLException {
    try (Statement statement = connection.createStatement()) {
      statement.setEscapeProcessing(false);
      statement.setQueryTimeout(MOST_WAIT_SECONDS);
      statement.execute("TRUNCATE TABLE " + database.qualify(table));
    } catch (SQLException e) {
      if (!(e instanceof SQLTimeoutException || Failures.stateOf(e).matches("(42|0A)...|57014"))) {
        throw e;
      }
      Sql.execute(connection, "DELETE FROM " + database.qualify(table));
    }
  }
}
