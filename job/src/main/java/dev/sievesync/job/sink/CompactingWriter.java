package dev.sievesync.job.sink;

import static java.util.Objects.requireNonNull;

import dev.sievesync.job.ledger.LedgerEntry;
import dev.sievesync.job.ledger.RouteRecord;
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
    this.routeIds = flow.routes().stream().map(Route::id).toList();
    this.identities =
        flow.routes().stream()
            .map(route -> flow.identity(route).stream().mapToInt(Integer::intValue).toArray())
            .toList();
  }

  @Override
  public void write(ChangeBatch batch, Context context) {
    if (batch.origin() == ChangeBatch.Origin.COPY) {
      load(flow.routes().get(batch.route()), batch.changes().stream().map(Change::row).toList());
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
  private void load(Route route, List<Row> rows) {
    session.transact(
        connection -> {
          flow.ledger(connection).holdWhileCopying(entry);
          if (!session.writer(route.id()).bulkLoad(rows)) {
            connection.rollback();
            flow.ledger(connection).holdWhileCopying(entry);
            session.writer(route.id()).upsert(rows);
          }
          if (entry.of(route).sweep() != RouteRecord.Sweep.NONE) {
            new Sweeper(flow, route).see(connection, rows);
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
        (bucket, rows) -> {
          String route = routeIds.get(bucket.route);
          parts.add(
              new PendingCommit.Part(
                  route,
                  requireNonNull(entry.routes().get(route)).generation(),
                  bucket.lane,
                  List.copyOf(rows.values())));
        });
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
