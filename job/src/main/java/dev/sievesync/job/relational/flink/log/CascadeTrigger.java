package dev.sievesync.job.relational.flink.log;

import dev.sievesync.udf.change.Change;
import dev.sievesync.udf.objects.Cascade;
import dev.sievesync.udf.row.Row;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Picks out the changes of a parent table that set one of a route's cascades off. */
final class CascadeTrigger {
  final RouteProjection projection;
  private final Cascade cascade;
  private final int number;
  private final int[] watched;
  private final int[] carried;

  CascadeTrigger(RouteProjection projection, int number) {
    this.projection = projection;
    this.cascade = projection.route.cascades().get(number);
    this.number = number;
    List<String> columns = cascade.parent().columnNames();
    watched = cascade.watched().stream().mapToInt(columns::indexOf).toArray();
    carried = cascade.parentColumns().stream().mapToInt(columns::indexOf).toArray();
  }

  /** The change as {@link ChangeBatch.Origin#CASCADE} carries it, or null if it cannot cascade. */
  @Nullable Change cause(long sequence, Row before, @Nullable Row after) {
    boolean fires =
        cascade.trigger() == Cascade.Trigger.DELETE
            ? after == null
            : after != null && !before.project(watched).equals(after.project(watched));
    // No row refers to a NULL.
    if (!fires || IntStream.of(watched).anyMatch(column -> before.isNull(column))) {
      return null;
    }
    return Change.ofCascade(
        sequence, number, before.project(carried), after == null ? null : after.project(carried));
  }
}
