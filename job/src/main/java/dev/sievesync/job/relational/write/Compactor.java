package dev.sievesync.job.relational.write;

import dev.sievesync.job.relational.plan.Flow;
import dev.sievesync.udf.change.Change;
import dev.sievesync.udf.change.ChangeBatch;
import dev.sievesync.udf.row.Row;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Keeps the last logged change to each row. */
public final class Compactor {
  /** Changes that a snapshot may hold stay apart by transaction, and so by where that begins. */
  private record Bucket(
      String route, int lane, ChangeBatch.Origin origin, long transaction, long begin) {}

  private static final class Kept {
    final Map<Row, Change> latest = new LinkedHashMap<>();
    final List<Change> all = new ArrayList<>();
    PendingCommit.Part last;

    Kept(PendingCommit.Part first) {
      last = first;
    }
  }

  /** For each route that has a key, the indexes of the columns that identify a row. */
  private final Map<String, int[]> identities = new HashMap<>();

  private final Map<Bucket, Kept> buckets = new LinkedHashMap<>();

  public Compactor(Flow flow) {
    flow.routes().stream()
        .filter(route -> !route.isKeyless())
        .forEach(route -> identities.put(route.id(), Row.indexes(flow.identity(route))));
  }

  /** The parts of one route and lane must come in the log's order. */
  public void add(PendingCommit.Part part) {
    long begin = part.transaction() == ChangeBatch.PAST_COPY ? 0 : part.logOrdinal();
    Kept kept =
        buckets.computeIfAbsent(
            new Bucket(part.route(), part.lane(), part.origin(), part.transaction(), begin),
            unused -> new Kept(part));
    kept.last = part;
    int[] identity = identities.get(part.route());
    if (identity == null || part.origin() != ChangeBatch.Origin.LOG) {
      // These do not overwrite each other, and a replay may be due only some of them.
      kept.all.addAll(part.changes());
      return;
    }
    for (Change change : part.changes()) {
      kept.latest.put(change.row().project(identity), change);
    }
  }

  /** Gives all that was added, and starts empty again. */
  public List<PendingCommit.Part> drain() {
    List<PendingCommit.Part> parts =
        buckets.values().stream()
            .map(
                kept ->
                    kept.last.with(
                        kept.latest.isEmpty() ? kept.all : List.copyOf(kept.latest.values())))
            .toList();
    buckets.clear();
    return parts;
  }
}
