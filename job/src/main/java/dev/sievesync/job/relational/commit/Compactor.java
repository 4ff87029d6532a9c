package dev.sievesync.job.relational.commit;

import dev.sievesync.job.relational.plan.Flow;
import dev.sievesync.udf.change.Change;
import dev.sievesync.udf.change.ChangeBatch;
import dev.sievesync.udf.row.Row;
import dev.sievesync.udf.row.RowBuilder;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Keeps the last logged change to each row; where changes cascade, see {@link CascadeHistory}. */
public final class Compactor {
  /**
   * Changes that a keyless table's copy may have seen are kept apart by transaction, which is known
   * by its number and by where it begins. The committer passes over those that the copy did see.
   */
  private record Bucket(
      String route, int lane, ChangeBatch.Origin origin, long transaction, long begin) {
    // A record's own methods are method handles, which stay slow for a backlog's first seconds.
    @Override
    public int hashCode() {
      return 31 * (31 * route.hashCode() + Long.hashCode(transaction)) + lane;
    }

    @Override
    public boolean equals(@Nullable Object other) {
      return other instanceof Bucket that
          && route.equals(that.route)
          && lane == that.lane
          && origin == that.origin
          && transaction == that.transaction
          && begin == that.begin;
    }
  }

  private static final class Kept {
    /**
     * Null where every change is kept in {@link #all}: a later one does not replace an earlier one
     * there, and after a restart only some of them may be due.
     */
    final @Nullable LatestChanges latest;

    final List<Change> all = new ArrayList<>();
    PendingCommit.Part last;

    Kept(PendingCommit.Part first, @Nullable LatestChanges latest) {
      this.last = first;
      this.latest = latest;
    }
  }

  /** For each route that has a key, the indexes of the columns that identify a row. */
  private final Map<String, int[]> identities = new HashMap<>();

  /** The buckets that still take changes. */
  private final Map<Bucket, Kept> open = new HashMap<>();

  /** In the order of their first changes. */
  private final List<Kept> kept = new ArrayList<>();

  private final RowBuilder builder = new RowBuilder();
  private final CascadeHistory cascading;

  public Compactor(Flow flow) {
    cascading = new CascadeHistory(flow);
    flow.routes().stream()
        .filter(route -> !route.isKeyless() && route.cascades().isEmpty())
        .forEach(route -> identities.put(route.id(), Row.indexes(flow.identity(route))));
  }

  /** The parts of one route and lane must come in the log's order. */
  public void add(PendingCommit.Part part) {
    long begin = part.transaction() == ChangeBatch.PAST_COPY ? 0 : part.logOrdinal();
    Bucket bucket = new Bucket(part.route(), part.lane(), part.origin(), part.transaction(), begin);
    int[] identity = identities.get(part.route());
    if (identity != null && part.origin() == ChangeBatch.Origin.TRUNCATE) {
      // A partial row after it must not get the values of a row before it.
      open.remove(bucket);
      open.remove(
          new Bucket(part.route(), part.lane(), ChangeBatch.Origin.LOG, part.transaction(), begin));
    }
    Kept into = open.get(bucket);
    if (into == null) {
      boolean byKey = part.origin() == ChangeBatch.Origin.LOG;
      into =
          new Kept(part, identity != null && byKey ? new LatestChanges(identity, builder) : null);
      open.put(bucket, into);
      kept.add(into);
    }
    into.last = part;
    if (into.latest == null) {
      into.all.addAll(part.changes());
    } else {
      part.changes().forEach(into.latest::add);
    }
  }

  /** Gives all that was added, and starts empty again. */
  public List<PendingCommit.Part> drain() {
    List<PendingCommit.Part> parts =
        kept.stream()
            .map(each -> each.last.with(each.latest == null ? each.all : each.latest.all()))
            .toList();
    kept.clear();
    open.clear();
    return cascading.compact(parts);
  }
}
