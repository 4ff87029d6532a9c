package dev.sievesync.job.engine.source;

import dev.sievesync.udf.problem.PlanOutdatedException;
import dev.sievesync.udf.row.Bounds;
import dev.sievesync.udf.row.Row;
import dev.sievesync.udf.row.TableSchema;
import java.io.Serializable;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What DDL has done to a table's partitions since a {@link TableVersion}. It is stored as JSON
 * under these names.
 *
 * @param reloaded where rows came or went with no change in the log. They are read from the source
 *     after the DDL, so the changes to them from before it are void
 * @param replaced the ids of the partitions that had those rows
 * @param created the ids of the other partitions that are new
 */
public record PartitionChanges(List<Bounds> reloaded, List<String> replaced, List<String> created)
    implements Serializable {
  public static final PartitionChanges NONE = new PartitionChanges(List.of(), List.of(), List.of());

  public static final String UNBOUNDED =
      PlanOutdatedException.ALTERED
          + ": the job cannot tell which rows came or went with a partition";

  PartitionChanges then(PartitionChanges later) {
    return new PartitionChanges(
        both(reloaded, later.reloaded),
        both(replaced, later.replaced),
        both(created, later.created));
  }

  private static <T> List<T> both(List<T> first, List<T> second) {
    return Stream.concat(first.stream(), second.stream()).distinct().toList();
  }

  /** The row, which is as wide as the table, unless it is void. */
  @Nullable Row unlessReloaded(TableSchema table, @Nullable Row row) {
    for (Bounds bounds : reloaded) {
      if (row != null
          && bounds.contains(row.text(table.columnNames().indexOf(bounds.columnOf(table))))) {
        return null;
      }
    }
    return row;
  }
}
