package dev.sievesync.job.relational.flink.sink;

import static java.util.Objects.requireNonNull;

import dev.sievesync.job.relational.ledger.LaneMarks;
import dev.sievesync.job.relational.ledger.LedgerEntry;
import dev.sievesync.job.relational.ledger.Reporter;
import dev.sievesync.job.relational.ledger.RouteRecord;
import dev.sievesync.job.relational.plan.Flow;
import dev.sievesync.job.relational.write.DestinationSession;
import dev.sievesync.job.relational.write.KeylessChanges;
import dev.sievesync.job.relational.write.PendingCommit;
import dev.sievesync.job.relational.write.Rereader;
import dev.sievesync.job.relational.write.RouteWriter;
import dev.sievesync.udf.change.Change;
import dev.sievesync.udf.change.ChangeBatch;
import dev.sievesync.udf.function.MetricNames;
import dev.sievesync.udf.objects.Route;
import dev.sievesync.udf.row.Row;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.flink.metrics.Counter;
import org.apache.flink.metrics.MetricGroup;

/** Applies completed checkpoints, which it must be given in order. */
final class ChangeCommitter {
  /** How a route's changes are applied. */
  private enum Way {
    BY_KEY,
    BY_COUNTING,
    BY_REREADING
  }

  /** A route's changes that the destination does not have yet. */
  private static final class Due {
    final Route route;
    final List<Change> changes = new ArrayList<>();
    final List<Change> cascades = new ArrayList<>();
    int lane;
    long logPlace;
    long ahead;

    Due(Route route) {
      this.route = route;
    }

    /** Once rows were read from the source, the log's are older until it has come as far. */
    Way way() {
      if (route.isKeyless()) {
        return Way.BY_COUNTING;
      }
      return !route.cascades().isEmpty() && (!cascades.isEmpty() || logPlace < ahead)
          ? Way.BY_REREADING
          : Way.BY_KEY;
    }

    List<Row> rows(Predicate<Change> which) {
      return changes.stream().filter(which).map(Change::row).toList();
    }
  }

  private final Flow flow;
  private final LedgerEntry entry;
  private final DestinationSession session;
  private final Map<String, Counter> written = new HashMap<>();
  private final Reporter reporter;

  ChangeCommitter(Flow flow, LedgerEntry entry, MetricGroup metrics, int subtask) {
    flow.routes()
        .forEach(
            route ->
                written.put(
                    route.id(),
                    metrics.addGroup(MetricNames.TABLE, route.id()).counter(MetricNames.WRITTEN)));
    this.flow = flow;
    this.entry = entry;
    this.session = new DestinationSession(flow);
    this.reporter =
        flow.reporter(
            Reporter.Kind.SINK,
            Integer.toString(subtask),
            () ->
                written.entrySet().stream()
                    .filter(route -> route.getValue().getCount() > 0)
                    .collect(
                        Collectors.toMap(
                            Map.Entry::getKey,
                            route -> Map.of(MetricNames.WRITTEN, route.getValue().getCount()))));
  }

  void commit(PendingCommit commit) {
    for (Due due : session.transact(connection -> apply(connection, commit))) {
      requireNonNull(written.get(due.route.id())).inc(due.changes.size());
    }
  }

  private Collection<Due> apply(Connection connection, PendingCommit commit) throws SQLException {
    LaneMarks marks = flow.ledger(connection).lanes();
    Set<Integer> lanes =
        commit.parts().stream().map(PendingCommit.Part::lane).collect(Collectors.toSet());
    Collection<Due> routes = due(commit, marks.lock(entry, lanes));
    // Deletes go first: the key b may have become B, which the destination may take for the same.
    for (Due due : routes) {
      if (due.way() == Way.BY_KEY) {
        session.writer(due.route.id()).delete(due.rows(change -> change.after() == null));
      }
    }
    for (Due due : routes) {
      RouteWriter writer = session.writer(due.route.id());
      switch (due.way()) {
        case BY_KEY -> writer.upsert(due.rows(change -> change.after() != null));
        case BY_COUNTING ->
            new KeylessChanges(flow, entry, due.route, connection, writer).apply(due.changes);
        case BY_REREADING -> {
          try (Rereader rereader = new Rereader(flow, due.route, writer)) {
            marks.readAhead(
                entry,
                due.lane,
                rereader.reread(due.rows(change -> true), due.cascades, due.logPlace));
          }
        }
      }
    }
    marks.advance(
        entry,
        lanes,
        routes.stream()
            .flatMap(due -> Stream.of(due.changes, due.cascades))
            .flatMap(List::stream)
            .mapToLong(Change::sequence)
            .max()
            .orElse(0));
    return routes;
  }

  private Collection<Due> due(PendingCommit commit, Map<Integer, LaneMarks.Mark> marks) {
    Map<String, Due> byRoute = new TreeMap<>();
    for (PendingCommit.Part part : commit.parts()) {
      RouteRecord route = entry.routes().get(part.route());
      if (route == null || route.retired() || route.generation() != part.generation()) {
        // The table has left the job, or its new copy has these changes.
        continue;
      }
      LaneMarks.Mark mark = requireNonNull(marks.get(part.lane()));
      List<Change> fresh =
          part.changes().stream().filter(change -> change.sequence() > mark.applied()).toList();
      if (!fresh.isEmpty()) {
        Due due = byRoute.computeIfAbsent(part.route(), id -> new Due(session.route(id)));
        (part.origin() == ChangeBatch.Origin.CASCADE ? due.cascades : due.changes).addAll(fresh);
        // A route with cascades has one lane.
        due.lane = part.lane();
        due.ahead = mark.ahead();
        due.logPlace = Math.max(due.logPlace, part.logPlace());
      }
    }
    return byRoute.values();
  }

  void close() {
    session.close();
    reporter.close();
  }
}
