package dev.sievesync.job.relational.flink.log;

import static java.util.Objects.requireNonNull;

import dev.sievesync.job.engine.source.LogEvent;
import dev.sievesync.job.engine.source.LogPosition;
import dev.sievesync.job.engine.source.LoggedTable;
import dev.sievesync.job.relational.plan.Flow;
import dev.sievesync.udf.change.Change;
import dev.sievesync.udf.change.ChangeBatch;
import dev.sievesync.udf.change.ChangeBatch.Origin;
import dev.sievesync.udf.objects.Cascade;
import dev.sievesync.udf.objects.Route;
import dev.sievesync.udf.row.Row;
import dev.sievesync.udf.row.TableName;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Fans a source table's changes out to its routes, and batches them by lane. */
final class ChangeRouter {
  /**
   * Changes that a keyless table's copy may have seen are kept apart by transaction, which is known
   * by its number and by where it begins. The committer passes over those that the copy did see.
   */
  private record Bucket(int route, int lane, Origin origin, long transaction, long begin) {}

  private static final class Batch {
    final Bucket bucket;
    final List<Change> changes = new ArrayList<>();
    LogPosition lastBoundary;

    Batch(Bucket bucket, LogPosition boundary) {
      this.bucket = bucket;
      lastBoundary = boundary;
    }
  }

  private final List<List<RouteProjection>> routesByTable = new ArrayList<>();
  private final List<List<CascadeTrigger>> cascadesByTable = new ArrayList<>();

  /** In the order of their first changes, which for one route and lane is the log's. */
  private final List<Batch> batches = new ArrayList<>();

  /** By route and lane, the open batch of a table's own changes past its copy: nearly all. */
  private final @Nullable Batch[] usual;

  /** The other open batches. */
  private final Map<Bucket, Batch> others = new HashMap<>();

  /** The routes without a key whose snapshot may hold changes that are still to be read. */
  private final BitSet beforeCopyEnd = new BitSet();

  private final List<String> routeIds;

  /** The routes that have had changes since {@link #takeChanged}. */
  private final BitSet changed = new BitSet();

  /** {@code followed} has those of the flow's routes whose changes are read. */
  ChangeRouter(Flow flow, Flow followed, Predicate<Route> isPastCopy) {
    routeIds = flow.routes().stream().map(Route::id).toList();
    usual = new Batch[routeIds.size() * ChangeBatch.LANES];
    Map<TableName, Integer> tables = new HashMap<>();
    for (LoggedTable table : followed.loggedTables()) {
      tables.put(table.schema().name(), tables.size());
      routesByTable.add(new ArrayList<>());
      cascadesByTable.add(new ArrayList<>());
    }
    Set<String> ids = followed.routesById().keySet();
    Map<TableName, Set<String>> hidden = new HashMap<>();
    flow.routes().forEach(route -> hidden.put(route.source().name(), route.rules().hidden()));
    for (int i = 0; i < flow.routes().size(); i++) {
      Route route = flow.routes().get(i);
      if (!ids.contains(route.id())) {
        continue;
      }
      RouteProjection projection = new RouteProjection(flow, i);
      beforeCopyEnd.set(i, route.isKeyless() && !isPastCopy.test(route));
      routesByTable.get(requireNonNull(tables.get(route.source().name()))).add(projection);
      List<Cascade> cascades = route.cascades();
      for (int number = 0; number < cascades.size(); number++) {
        TableName parent = cascades.get(number).parent().name();
        cascadesByTable
            .get(requireNonNull(tables.get(parent)))
            .add(
                new CascadeTrigger(
                    projection,
                    number,
                    hidden.getOrDefault(parent, Set.of()),
                    !isPastCopy.test(route)));
      }
    }
  }

  /** Says that no snapshot holds any change from here on. */
  void passCopies() {
    beforeCopyEnd.clear();
    cascadesByTable.forEach(cascades -> cascades.forEach(CascadeTrigger::passCopy));
  }

  /**
   * Returns about how much heap the change takes on its way to the sink.
   *
   * @param boundary the one before the change's transaction
   */
  long add(long sequence, LogEvent.RowChange change, LogPosition boundary, long transaction) {
    long bytes = 0;
    Row oldRow = change.before();
    Row newRow = change.after();
    if (oldRow == null && newRow == null) {
      return 0;
    }
    for (RouteProjection route : routesByTable.get(change.table())) {
      Row after = newRow == null ? null : route.projectNew(newRow);
      if (after != null && !route.needsOldRow(change)) {
        bytes += add(route, Origin.LOG, Change.upsert(sequence, after), boundary, transaction);
        continue;
      }
      Row before = oldRow == null ? null : route.projectOld(oldRow);
      if (before != null && after != null && !route.isSameRow(before, after)) {
        // The old key and the new one may have different writers.
        Change delete = new Change(sequence, before, change.beforeKnown(), null);
        bytes += add(route, Origin.LOG, delete, boundary, transaction);
        bytes += add(route, Origin.LOG, Change.upsert(sequence, after), boundary, transaction);
      } else {
        Change whole = new Change(sequence, before, change.beforeKnown(), after);
        bytes += add(route, Origin.LOG, whole, boundary, transaction);
      }
    }
    for (CascadeTrigger cascade : cascadesByTable.get(change.table())) {
      Change cause =
          oldRow == null || !change.mayCascade()
              ? null
              : cascade.cause(sequence, boundary, oldRow, newRow);
      if (cause != null) {
        bytes += add(cascade.projection, Origin.CASCADE, cause, boundary, transaction);
      }
    }
    return bytes;
  }

  /** Like {@link #add}. Each lane gets it, so that no writer can apply a later change first. */
  long truncate(long sequence, int table, LogPosition boundary, long transaction) {
    Change mark = Change.upsert(sequence, Row.ofText());
    long bytes = 0;
    for (RouteProjection route : routesByTable.get(table)) {
      for (int lane = 0; lane < ChangeBatch.LANES; lane++) {
        bytes += add(route, lane, Origin.TRUNCATE, mark, boundary, transaction);
        if (!route.route.isKeyless()) {
          // This closes the open batches, so that compaction sees which changes came before the
          // truncation.
          usual[route.index * ChangeBatch.LANES + lane] = null;
          others.remove(new Bucket(route.index, lane, Origin.TRUNCATE, ChangeBatch.PAST_COPY, 0));
        }
      }
    }
    return bytes;
  }

  private long add(
      RouteProjection route, Origin origin, Change change, LogPosition boundary, long transaction) {
    return add(route, route.lane(change.row()), origin, change, boundary, transaction);
  }

  private long add(
      RouteProjection route,
      int lane,
      Origin origin,
      Change change,
      LogPosition boundary,
      long transaction) {
    changed.set(route.index);
    boolean mayBeCopied = beforeCopyEnd.get(route.index);
    int slot = route.index * ChangeBatch.LANES + lane;
    boolean isUsual = origin == Origin.LOG && !mayBeCopied;
    Batch batch = isUsual ? usual[slot] : null;
    if (batch == null) {
      Bucket bucket =
          mayBeCopied
              ? new Bucket(route.index, lane, origin, transaction, boundary.ordinal())
              : new Bucket(route.index, lane, origin, ChangeBatch.PAST_COPY, 0);
      if (isUsual) {
        batch = open(bucket, boundary);
        usual[slot] = batch;
      } else {
        batch = others.computeIfAbsent(bucket, unused -> open(bucket, boundary));
      }
    }
    batch.changes.add(change);
    batch.lastBoundary = boundary;
    return change.row().heapBytes();
  }

  private Batch open(Bucket bucket, LogPosition boundary) {
    Batch batch = new Batch(bucket, boundary);
    batches.add(batch);
    return batch;
  }

  /** The ids of the routes that have had changes since the last call. */
  List<String> takeChanged() {
    if (changed.isEmpty()) {
      return List.of();
    }
    List<String> ids = new ArrayList<>();
    for (int i = changed.nextSetBit(0); i >= 0; i = changed.nextSetBit(i + 1)) {
      ids.add(routeIds.get(i));
    }
    changed.clear();
    return ids;
  }

  void flush(Consumer<ChangeBatch> output) {
    for (Batch batch : batches) {
      Bucket bucket = batch.bucket;
      usual[bucket.route * ChangeBatch.LANES + bucket.lane] = null;

      output.accept(
          new ChangeBatch(
              bucket.route,
              bucket.lane,
              bucket.origin,
              batch.lastBoundary.ordinal(),
              bucket.transaction,
              batch.changes));
    }
    batches.clear();
    others.clear();
  }
}
