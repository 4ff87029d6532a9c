package dev.sievesync.job.sink;

import dev.sievesync.job.ledger.LedgerEntry;
import dev.sievesync.job.plan.Flow;
import dev.sievesync.udf.change.Change;
import dev.sievesync.udf.change.ChangeBatch;
import dev.sievesync.udf.objects.Route;
import dev.sievesync.udf.row.Row;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.flink.api.connector.sink2.CommittingSinkWriter;

/** Loads copied rows at once, and keeps the last logged change to each row for the checkpoint. */
final class CompactingWriter implements CommittingSinkWriter<ChangeBatch, PendingCommit> {
  private record Bucket(int route, int lane) {}

  private final Flow flow;
  private final LedgerEntry entry;
  private final DestinationSession session;
  private final List<int[]> identities;
  private final List<String> routeIds;
  private final Map<Bucket, Map<Row, Change>> latest = new HashMap<>();

  CompactingWriter(Flow flow, LedgerEntry entry) {
    this.flow = flow;
    this.entry = entry;
    this.session = new DestinationSession(flow);
    this.identities =
        flow.routes().stream()
            .map(route -> flow.identity(route).stream().mapToInt(Integer::intValue).toArray())
            .toList();
    this.routeIds = flow.routes().stream().map(Route::id).toList();
  }

  @Override
  public void write(ChangeBatch batch, Context context) {
    if (batch.origin() == ChangeBatch.Origin.COPY) {
      load(routeIds.get(batch.route()), batch.changes().stream().map(Change::row).toList());
      return;
    }
    int[] identity = identities.get(batch.route());
    Map<Row, Change> rows =
        latest.computeIfAbsent(
            new Bucket(batch.route(), batch.lane()), unused -> new LinkedHashMap<>());
    for (Change change : batch.changes()) {
      rows.put(change.row().project(identity), change);
    }
  }

  /** A restart reads a range again, and then its rows may be there already. */
  private void load(String route, List<Row> rows) {
    session.transact(
        connection -> {
          flow.ledger(connection).holdWhileCopying(entry);
          if (!session.writer(route).bulkLoad(rows)) {
            connection.rollback();
            flow.ledger(connection).holdWhileCopying(entry);
            session.writer(route).upsert(rows);
          }
        });
  }

  @Override
  public Collection<PendingCommit> prepareCommit() {
    if (latest.isEmpty()) {
      return List.of();
    }
    List<PendingCommit.Part> parts = new ArrayList<>();
    latest.forEach(
        (bucket, rows) ->
            parts.add(
                new PendingCommit.Part(
                    routeIds.get(bucket.route), bucket.lane, List.copyOf(rows.values()))));
    latest.clear();
    // The copy is over, and the committer has its own connection.
    session.close();
    return List.of(new PendingCommit(parts));
  }

  @Override
  public void flush(boolean endOfInput) {}

  @Override
  public void close() {
    session.close();
  }
}
