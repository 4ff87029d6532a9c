package dev.sievesync.job.relational.flink.sink;

import static java.util.Objects.requireNonNull;

import dev.sievesync.job.relational.flink.copy.CopyLoader;
import dev.sievesync.job.relational.ledger.LedgerEntry;
import dev.sievesync.job.relational.plan.Flow;
import dev.sievesync.job.relational.write.PendingCommit;
import dev.sievesync.udf.change.Change;
import dev.sievesync.udf.change.ChangeBatch;
import dev.sievesync.udf.objects.Route;
import dev.sievesync.udf.row.Row;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Hands copied rows to a loader at once, and keeps the last logged change to each row for the
 * checkpoint.
 */
final class CompactingWriter {
  private record Bucket(int route, int lane, ChangeBatch.Origin origin) {}

  private static final class Held {
    final Map<Row, Change> latest = new LinkedHashMap<>();
    final List<Change> all = new ArrayList<>();
    long logPlace;
  }

  private final Flow flow;
  private final LedgerEntry entry;
  private final CopyLoader loader;
  private final List<int[]> identities;
  private final List<String> routeIds;
  private final Map<Bucket, Held> buckets = new HashMap<>();

  CompactingWriter(Flow flow, LedgerEntry entry) {
    this.flow = flow;
    this.entry = entry;
    this.loader = new CopyLoader(flow, entry);
    this.routeIds = flow.routes().stream().map(Route::id).toList();
    this.identities =
        flow.routes().stream().map(route -> Row.places(flow.identity(route))).toList();
  }

  void write(ChangeBatch batch) {
    Route route = flow.routes().get(batch.route());
    switch (batch.origin()) {
      case COPY -> loader.load(route, batch.changes().stream().map(Change::row).toList());
      case SNAPSHOT -> loader.finish(route, batch.snapshot());
      case LOG, CASCADE -> hold(route, batch);
      case PLAN -> throw new IllegalArgumentException("A writer is made for one plan");
    }
  }

  private void hold(Route route, ChangeBatch batch) {
    Held held =
        buckets.computeIfAbsent(
            new Bucket(batch.route(), batch.lane(), batch.origin()), unused -> new Held());
    held.logPlace = batch.logPlace();
    if (route.isKeyless() || batch.origin() == ChangeBatch.Origin.CASCADE) {
      // These do not overwrite each other, and a replay may be due only some of them.
      held.all.addAll(batch.changes());
      return;
    }
    int[] identity = identities.get(batch.route());
    for (Change change : batch.changes()) {
      held.latest.put(change.row().project(identity), change);
    }
  }

  Optional<PendingCommit> prepareCommit() {
    loader.keepAlive();
    if (buckets.isEmpty()) {
      return Optional.empty();
    }
    List<PendingCommit.Part> parts = new ArrayList<>();
    buckets.forEach(
        (bucket, held) -> {
          String route = routeIds.get(bucket.route);
          parts.add(
              new PendingCommit.Part(
                  route,
                  requireNonNull(entry.routes().get(route)).generation(),
                  bucket.lane,
                  bucket.origin,
                  held.logPlace,
                  held.latest.isEmpty() ? held.all : List.copyOf(held.latest.values())));
        });
    buckets.clear();
    // The copy is over, and the committer has its own connection.
    loader.close();
    return Optional.of(new PendingCommit(parts));
  }

  void close() {
    loader.close();
  }
}
