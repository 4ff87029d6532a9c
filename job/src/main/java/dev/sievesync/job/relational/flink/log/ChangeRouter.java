package dev.sievesync.job.relational.flink.log;

import static java.util.Objects.requireNonNull;

import dev.sievesync.job.engine.source.LogEvent;
import dev.sievesync.job.engine.source.LogPosition;
import dev.sievesync.job.engine.source.LoggedTable;
import dev.sievesync.job.engine.source.Snapshot;
import dev.sievesync.job.relational.plan.Flow;
import dev.sievesync.udf.change.Change;
import dev.sievesync.udf.change.ChangeBatch;
import dev.sievesync.udf.objects.Cascade;
import dev.sievesync.udf.objects.Route;
import dev.sievesync.udf.row.Row;
import dev.sievesync.udf.row.TableName;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/** Fans a source table's changes out to its routes, and batches them by lane. */
final class ChangeRouter {
  private record Bucket(int route, int lane, ChangeBatch.Origin origin) {}

  private static final class Batch {
    final List<Change> changes = new ArrayList<>();
    LogPosition lastBoundary;

    Batch(LogPosition boundary) {
      lastBoundary = boundary;
    }
  }

  private final List<List<RouteProjection>> outletsByTable = new ArrayList<>();
  private final List<List<CascadeTrigger>> cascadesByTable = new ArrayList<>();
  private final Map<Bucket, Batch> batches = new HashMap<>();
  private final Consumer<Route> copyAgain;
  private volatile Map<TableName, Snapshot> snapshots = Map.of();

  /** {@code copyAgain} is told of a route that a change has made wrong. */
  ChangeRouter(Flow flow, Consumer<Route> copyAgain) {
    this.copyAgain = copyAgain;
    Map<TableName, Integer> places = new HashMap<>();
    for (LoggedTable table : flow.loggedTables()) {
      places.put(table.schema().name(), places.size());
      outletsByTable.add(new ArrayList<>());
      cascadesByTable.add(new ArrayList<>());
    }
    for (int i = 0; i < flow.routes().size(); i++) {
      RouteProjection outlet = new RouteProjection(flow, i);
      outletsByTable.get(requireNonNull(places.get(outlet.route.source().name()))).add(outlet);
      List<Cascade> cascades = outlet.route.cascades();
      for (int number = 0; number < cascades.size(); number++) {
        cascadesByTable
            .get(requireNonNull(places.get(cascades.get(number).parent().name())))
            .add(new CascadeTrigger(outlet, number));
      }
    }
  }

  /** Says what the copies of tables without a key hold already. Any thread may call it. */
  void skip(Map<TableName, Snapshot> byTarget) {
    snapshots = byTarget;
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
    for (RouteProjection outlet : outletsByTable.get(change.table())) {
      if (isCopied(outlet, boundary, transaction)) {
        continue;
      }
      Row before = oldRow == null ? null : outlet.projectOld(oldRow);
      Row after = newRow == null ? null : outlet.projectNew(newRow);
      if (before != null && after != null && !outlet.isSameRow(before, after)) {
        // The old key and the new one may have different writers.
        bytes +=
            add(
                outlet,
                ChangeBatch.Origin.LOG,
                new Change(sequence, before, change.beforeKnown(), null),
                boundary);
        bytes += add(outlet, ChangeBatch.Origin.LOG, Change.upsert(sequence, after), boundary);
      } else {
        bytes +=
            add(
                outlet,
                ChangeBatch.Origin.LOG,
                new Change(sequence, before, change.beforeKnown(), after),
                boundary);
      }
    }
    for (CascadeTrigger cascade : cascadesByTable.get(change.table())) {
      RouteProjection outlet = cascade.outlet;
      Change cause = oldRow == null ? null : cascade.cause(sequence, oldRow, newRow);
      if (cause != null && !outlet.route.isKeyless()) {
        bytes += add(outlet, ChangeBatch.Origin.CASCADE, cause, boundary);
      } else if (cause != null && !isCopied(outlet, boundary, transaction)) {
        copyAgain.accept(outlet.route);
      }
    }
    return bytes;
  }

  private boolean isCopied(RouteProjection outlet, LogPosition boundary, long transaction) {
    Snapshot copy = outlet.route.isKeyless() ? snapshots.get(outlet.route.target()) : null;
    return copy != null && copy.includes(boundary, transaction);
  }

  private long add(
      RouteProjection outlet, ChangeBatch.Origin origin, Change change, LogPosition boundary) {
    Batch batch =
        batches.computeIfAbsent(
            new Bucket(outlet.place, outlet.lane(change.row()), origin),
            unused -> new Batch(boundary));
    batch.changes.add(change);
    batch.lastBoundary = boundary;
    return change.row().heapBytes();
  }

  void flush(Consumer<ChangeBatch> output) {
    batches.forEach(
        (bucket, batch) ->
            output.accept(
                new ChangeBatch(
                    bucket.route,
                    bucket.lane,
                    bucket.origin,
                    batch.lastBoundary.place(),
                    batch.changes)));
    batches.clear();
  }
}
