package dev.sievesync.job.source;

import static java.util.Objects.requireNonNull;

import dev.sievesync.job.engine.LogEvent;
import dev.sievesync.job.engine.LoggedTable;
import dev.sievesync.job.plan.Flow;
import dev.sievesync.udf.change.Change;
import dev.sievesync.udf.change.ChangeBatch;
import dev.sievesync.udf.objects.Route;
import dev.sievesync.udf.row.Row;
import dev.sievesync.udf.row.TableName;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/** Fans a source table's changes out to its routes, and batches them by lane. */
final class ChangeRouter {
  private final List<List<Outlet>> outletsByTable = new ArrayList<>();
  private final Map<Integer, ChangeBatch> batches = new HashMap<>();

  ChangeRouter(Flow flow) {
    Map<TableName, List<Outlet>> byName = new HashMap<>();
    for (LoggedTable table : flow.loggedTables()) {
      List<Outlet> outlets = new ArrayList<>();
      outletsByTable.add(outlets);
      byName.put(table.schema().name(), outlets);
    }
    for (int i = 0; i < flow.routes().size(); i++) {
      requireNonNull(byName.get(flow.routes().get(i).source().name())).add(new Outlet(flow, i));
    }
  }

  /** Returns about how much heap the change takes on its way to the sink. */
  long add(long sequence, LogEvent.RowChange change) {
    List<Outlet> outlets = outletsByTable.get(change.table());
    Row oldRow = change.before();
    Row newRow = change.after();
    for (Outlet outlet : outlets) {
      Row before = oldRow == null ? null : oldRow.project(outlet.oldLayout);
      Row after = newRow == null ? null : newRow.project(outlet.layout);
      if (before != null && after != null && !outlet.isSameRow(before, after)) {
        // The old key and the new one may have different writers.
        add(outlet, new Change(sequence, before, change.beforeKnown(), null));
        add(outlet, Change.upsert(sequence, after));
      } else {
        add(outlet, new Change(sequence, before, change.beforeKnown(), after));
      }
    }
    return outlets.size() * requireNonNull(newRow != null ? newRow : oldRow).heapBytes();
  }

  private void add(Outlet outlet, Change change) {
    int lane = outlet.lane(change.row());
    batches
        .computeIfAbsent(
            outlet.route * ChangeBatch.LANES + lane,
            unused ->
                new ChangeBatch(outlet.route, lane, ChangeBatch.Origin.LOG, new ArrayList<>()))
        .changes()
        .add(change);
  }

  void flush(Consumer<ChangeBatch> output) {
    batches.values().forEach(output);
    batches.clear();
  }

  private static final class Outlet {
    final int route;
    final int[] layout;

    /** Of an old row, only what identifies it and what the filter reads travels on. */
    final int[] oldLayout;

    private final int[] identity;
    private final int[] laneColumns;
    private final int tableHash;

    Outlet(Flow flow, int place) {
      Route own = flow.routes().get(place);
      List<String> sourceColumns = own.source().columnNames();
      route = place;
      layout =
          own.layout().stream().mapToInt(column -> sourceColumns.indexOf(column.name())).toArray();
      identity = flow.identity(own).stream().mapToInt(Integer::intValue).toArray();
      Set<Integer> kept = new HashSet<>(flow.identity(own));
      kept.addAll(own.filtered());
      oldLayout =
          IntStream.range(0, layout.length).map(i -> kept.contains(i) ? layout[i] : -1).toArray();
      laneColumns =
          flow.target(own).laneColumns().stream().mapToInt(own.targetNames()::indexOf).toArray();
      tableHash = own.target().name().hashCode();
    }

    boolean isSameRow(Row before, Row after) {
      for (int column : identity) {
        if (!Arrays.equals(before.bytes(column), after.bytes(column))) {
          return false;
        }
      }
      return true;
    }

    /** Part of the saved format: the ledger's marks hold only while each key keeps its lane. */
    int lane(Row row) {
      int hash = tableHash;
      for (int column : laneColumns) {
        byte[] value = row.bytes(column);
        for (int i = 0; value != null && i < value.length; i++) {
          // Some collations ignore trailing spaces.
          if (value[i] != ' ') {
            hash = 31 * hash + value[i];
          }
        }
      }
      return ((hash * 0x9E3779B9) >>> 16) % ChangeBatch.LANES;
    }
  }
}
