package dev.sievesync.job.sink;

import static java.util.Objects.requireNonNull;

import dev.sievesync.job.ledger.LaneMarks;
import dev.sievesync.job.ledger.LedgerEntry;
import dev.sievesync.job.ledger.RouteRecord;
import dev.sievesync.job.plan.Flow;
import dev.sievesync.udf.change.Change;
import dev.sievesync.udf.row.Row;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.apache.flink.api.connector.sink2.Committer;

/**
 * Applies completed checkpoints. It relies on Flink to hand them over in order, and to commit the
 * restored ones before a later checkpoint can complete.
 */
final class ChangeCommitter implements Committer<PendingCommit> {
  private final Flow flow;
  private final LedgerEntry entry;
  private final DestinationSession session;

  ChangeCommitter(Flow flow, LedgerEntry entry) {
    this.flow = flow;
    this.entry = entry;
    this.session = new DestinationSession(flow);
  }

  @Override
  public void commit(Collection<CommitRequest<PendingCommit>> requests) {
    for (CommitRequest<PendingCommit> request : requests) {
      session.transact(
          connection -> apply(flow.ledger(connection).lanes(), request.getCommittable()));
    }
  }

  private void apply(LaneMarks marks, PendingCommit commit) throws SQLException {
    Set<Integer> lanes =
        commit.parts().stream().map(PendingCommit.Part::lane).collect(Collectors.toSet());
    Map<Integer, Long> applied = marks.lock(entry, lanes);
    Map<String, List<Row>> deletes = new TreeMap<>();
    Map<String, List<Row>> upserts = new TreeMap<>();
    long last = 0;
    for (PendingCommit.Part part : commit.parts()) {
      RouteRecord route = entry.routes().get(part.route());
      if (route == null || route.generation() != part.generation()) {
        // The table has left the job, or its new copy has these changes.

        continue;
      }
      long mark = requireNonNull(applied.get(part.lane()));
      for (Change change : part.changes()) {
        if (change.sequence() > mark) {
          (change.after() == null ? deletes : upserts)
              .computeIfAbsent(part.route(), unused -> new ArrayList<>())
              .add(change.row());
          last = Math.max(last, change.sequence());
        }
      }
    }
    // Deletes go first: the key b may have become B, which the destination may take for the same.
    for (Map.Entry<String, List<Row>> route : deletes.entrySet()) {
      session.writer(route.getKey()).delete(route.getValue());
    }
    for (Map.Entry<String, List<Row>> route : upserts.entrySet()) {
      session.writer(route.getKey()).upsert(route.getValue());
    }
    marks.advance(entry, lanes, last);
  }

  @Override
  public void close() {
    session.close();
  }
}
