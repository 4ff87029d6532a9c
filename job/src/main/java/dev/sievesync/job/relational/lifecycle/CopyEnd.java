package dev.sievesync.job.relational.lifecycle;

import dev.sievesync.job.engine.destination.Constraints;
import dev.sievesync.job.engine.destination.DestinationDatabase;
import dev.sievesync.job.engine.destination.TableChanges;
import dev.sievesync.job.engine.jdbc.Catalog;
import dev.sievesync.job.engine.jdbc.Sql;
import dev.sievesync.job.relational.ledger.LedgerEntry;
import dev.sievesync.job.relational.ledger.Links;
import dev.sievesync.job.relational.ledger.Phase;
import dev.sievesync.job.relational.ledger.RouteRecord;
import dev.sievesync.job.relational.plan.Flow;
import dev.sievesync.job.relational.plan.Reshaping;
import dev.sievesync.job.relational.plan.Target;
import dev.sievesync.job.relational.write.SecondaryIndexes;
import dev.sievesync.job.relational.write.Sequences;
import dev.sievesync.job.relational.write.Sweeper;
import dev.sievesync.udf.objects.Route;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * What follows a flow's copy. Each step can be repeated, so a restart finishes what a crash cut
 * short.
 */
public final class CopyEnd {
  private CopyEnd() {}

  public static void run(Flow flow, LedgerEntry entry) throws SQLException {
    try (Connection connection = Sql.untimed(flow.connectToWrite())) {
      Phase phase = flow.ledger(connection).current(entry).phase();
      if (phase != Phase.COPYING && phase != Phase.INDEXING) {
        return;
      }
      List<Route> copied =
          flow.routes().stream().filter(route -> entry.copies(entry.of(route))).toList();
      sweep(
          flow,
          entry,
          connection,
          copied.stream()
              .filter(route -> entry.of(route).sweep() != RouteRecord.Sweep.NONE)
              .toList());
      for (Target target :
          copied.stream().map(flow::target).filter(Target::exists).distinct().toList()) {
        promoteKey(flow.destination(), connection, target);
      }
      SecondaryIndexes.build(flow, connection);
      if (!flow.mode().follows()) {
        Sequences.advance(flow, connection);
        Links.NONE.write(flow.destination(), connection, flow.job(), flow.name());
      }
      flow.ledger(connection).endIndexing(entry);
    }
  }

  /**
   * The copy ends before the rows that it did not bring are deleted, which is due for as long as
   * their keys' list is there.
   */
  private static void sweep(Flow flow, LedgerEntry entry, Connection connection, List<Route> routes)
      throws SQLException {
    connection.setAutoCommit(false);
    flow.ledger(connection).endCopy(entry);
    for (Route route : routes) {
      new Sweeper(flow, route).sweep(connection);
    }
    connection.commit();
    connection.setAutoCommit(true);
    for (Route route : routes) {
      new Sweeper(flow, route).drop(connection);
    }
    // Of the flows into one table, the last to end its copy sees that all have.
    Set<String> awaited = new HashSet<>();
    for (LedgerEntry other : flow.ledger(connection).read().values()) {
      other.routes().values().stream()
          .filter(other::isCopying)
          .forEach(route -> awaited.add(route.outline().target()));
    }
    for (Route route : routes) {
      if (entry.of(route).sweep() == RouteRecord.Sweep.OWN_AND_UNOWNED
          && awaited.add(route.target().id())) {
        new Sweeper(flow, route).sweepUnowned(connection);
      }
    }
  }

  /** Makes a primary key of the index that stood for a table's new key during its copy. */
  private static void promoteKey(DestinationDatabase database, Connection connection, Target target)
      throws SQLException {
    for (Constraints.Exclusion index :
        database.constraints(connection, target.name()).exclusions()) {
      if (index.name().startsWith(Reshaping.PENDING_KEY)) {
        Optional<Catalog.UniqueIndex> primary =
            database.catalog(connection).uniqueIndexes(target.name()).stream()
                .filter(Catalog.UniqueIndex::primary)
                .findFirst();
        TableChanges changes = database.changes(database.designer(connection), target.name());
        Optional<String> replacement =
            primary.flatMap(now -> changes.replaceSurrogateKey(now.columns(), target.key()));
        if (primary.isEmpty()) {
          Sql.execute(
              connection,
              changes
                  .promoteToKey(index, target.key().stream().map(target::column).toList())
                  .toArray(String[]::new));
        } else if (replacement.isPresent()) {
          Sql.execute(connection, replacement.get(), index.drop());
        } else if (primary.get().columns().equals(target.key())) {
          // Beside a primary key of the user's own, the index has to stay.
          Sql.execute(connection, index.drop());
        }
      }
    }
  }
}
