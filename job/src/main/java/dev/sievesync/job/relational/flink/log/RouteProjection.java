package dev.sievesync.job.relational.flink.log;

import dev.sievesync.job.engine.source.LogEvent;
import dev.sievesync.job.relational.plan.Flow;
import dev.sievesync.udf.change.ChangeBatch;
import dev.sievesync.udf.objects.Route;
import dev.sievesync.udf.row.Row;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;

/** Cuts a source table's rows to the layout of one route, and chooses their lanes. */
final class RouteProjection {
  final int index;
  final Route route;
  private final int[] layout;

  /** Of an old row, only what identifies it and what the filter reads travels on. */
  private final int[] oldLayout;

  private final int[] identity;

  /** The columns of {@link #oldLayout} in a row of the source table. */
  private final int[] decisive;

  private final int[] laneColumns;
  private final int tableHash;

  RouteProjection(Flow flow, int index) {
    this.index = index;
    route = flow.routes().get(index);
    List<String> sourceColumns = route.source().columnNames();
    layout =
        route.layout().stream().mapToInt(column -> sourceColumns.indexOf(column.name())).toArray();
    // Computed cells are empty until the filter has passed the row, so their inputs stand for them.
    List<Integer> identifying = route.inputsOf(flow.identity(route));
    identity = Row.indexes(identifying);
    Set<Integer> kept = new HashSet<>(identifying);
    kept.addAll(route.filtered());
    oldLayout =
        IntStream.range(0, layout.length).map(i -> kept.contains(i) ? layout[i] : -1).toArray();
    decisive = Arrays.stream(oldLayout).filter(column -> column >= 0).toArray();
    laneColumns =
        flow.target(route).laneColumns().stream().mapToInt(route.targetNames()::indexOf).toArray();
    tableHash = route.target().name().hashCode();
  }

  Row projectOld(Row row) {
    return row.project(oldLayout);
  }

  Row projectNew(Row row) {
    return row.project(layout);
  }

  /** With no key, an update is always one row less and one more. */
  boolean isSameRow(Row before, Row after) {
    return !route.isKeyless() && before.isSameAt(identity, after);
  }

  /**
   * Whether the change may take a row out of the destination. An update that keeps the key and what
   * the filter reads cannot, and so is handled like an insert.
   */
  boolean needsOldRow(LogEvent.RowChange change) {
    Row before = change.before();
    Row after = change.after();
    return before != null
        && (after == null
            || route.isKeyless()
            || (route.filter() != null && !change.beforeKnown())
            || !before.isSameAt(decisive, after));
  }

  /** Part of the saved format: the ledger's marks hold only while each key keeps its lane. */
  int lane(Row row) {
    int hash = tableHash;
    for (int column : laneColumns) {
      byte[] value = row.packed();
      for (int i = row.start(column), end = row.end(column); i < end; i++) {
        // Some collations ignore trailing spaces.
        if (value[i] != ' ') {
          hash = 31 * hash + value[i];
        }
      }
    }
    return ((hash * 0x9E3779B9) >>> 16) % ChangeBatch.LANES;
  }
}
