package dev.sievesync.job.relational.flink.log;

import static java.util.Objects.requireNonNull;

import dev.sievesync.job.engine.source.LogPosition;
import dev.sievesync.job.engine.source.Snapshot;
import dev.sievesync.job.relational.ledger.LedgerEntry;
import dev.sievesync.job.relational.plan.Flow;
import dev.sievesync.job.relational.plan.History;
import dev.sievesync.udf.objects.Route;
import dev.sievesync.udf.problem.CannotContinueException;
import dev.sievesync.udf.row.TableName;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * What a log reader has to know about the copies that its changes follow.
 *
 * <p>A route is settled once the reader has passed the end of its copy. From then on each of its
 * changes counts, so no position of its copy is compared with those of a later server.
 */
record Resumption(Flow flow, LedgerEntry entry, SyncSplit.Log split) {

  /** For each logged table, where its changes start to count. */
  List<LogPosition> since() {
    Map<TableName, LogPosition> earliest = new HashMap<>();
    for (Route route : flow.routes()) {
      LogPosition since = isSettled(route) ? LogPosition.NONE : entry.of(route).since();
      Stream.concat(Stream.of(route.source().name()), route.parents().stream())
          .forEach(table -> earliest.merge(table, since, (a, b) -> a.compareTo(b) < 0 ? a : b));
    }
    return flow.loggedTables().stream()
        .map(table -> requireNonNull(earliest.get(table.schema().name())))
        .toList();
  }

  /** By destination table, what the unsettled copies of tables without a key hold. */
  Map<TableName, Snapshot> snapshots(Connection destination) throws SQLException {
    Map<TableName, Snapshot> found = new HashMap<>();
    for (Route route : flow.routes()) {
      if (route.isKeyless() && !isSettled(route)) {
        flow.ledger(destination)
            .snapshots()
            .read(flow.name(), route.target())
            .ifPresent(snapshot -> found.put(route.target(), snapshot));
      }
    }
    return found;
  }

  /** The source tables of which the job may hold rows that the server at {@code from} never had. */
  Set<TableName> unsureAfterFailover(Connection destination, LogPosition from) throws SQLException {
    boolean moved = !from.server().equals(split.position().server());
    // Another server may order the transactions differently, and another plan counts other tables'
    // changes.
    if ((moved || split.generation() != entry.generation())
        && flow.ledger(destination).lanes().anyAppliedAfter(flow.name(), split.sequence())) {
      throw new CannotContinueException(
          "The job's saved state is lost or an old one, and %s since. Bring back the latest state, or %s"
              .formatted(
                  moved ? "the source has failed over" : "a table is to be copied again",
                  History.START_OVER));
    }
    return flow.routes().stream()
        .filter(
            route ->
                (!isSettled(route) && !entry.of(route).since().server().equals(from.server()))
                    || (moved && split.emitted().containsKey(route.source().name().id())))
        .map(route -> route.source().name())
        .collect(Collectors.toSet());
  }

  private boolean isSettled(Route route) {
    return entry.of(route).generation() <= split.settled();
  }
}
