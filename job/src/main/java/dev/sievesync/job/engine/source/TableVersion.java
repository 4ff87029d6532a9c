package dev.sievesync.job.engine.source;

import dev.sievesync.udf.row.TableSchema;
import java.io.Serializable;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/**
 * A form that a table had before some DDL, and how a row of that form becomes one of the present.
 * It is stored as JSON under these names.
 *
 * @param until the transactions from here on have a later form. Where the log has no DDL, those
 *     before it may have one too
 * @param width how many columns the table had
 * @param lastNumber the highest {@link ColumnStamp#number} that it had given out, or 0
 * @param origins one for each present column
 */
public record TableVersion(
    LogPosition until,
    int width,
    int lastNumber,
    List<ColumnOrigin> origins,
    PartitionChanges partitions)
    implements Serializable {

  public TableVersion(LogPosition until, int width, int lastNumber, List<ColumnOrigin> origins) {
    this(until, width, lastNumber, origins, PartitionChanges.NONE);
  }

  public TableVersion with(PartitionChanges changes) {
    return new TableVersion(until, width, lastNumber, origins, changes);
  }

  /** This version once the table, which is {@code next} now, has been altered again. */
  public TableVersion then(TableVersion next) {
    return with(next.origins.stream()
            .map(later -> later.wasAdded() ? later : origins.get(later.index()).then(later))
            .toList())
        .with(partitions.then(next.partitions));
  }

  TableVersion with(List<ColumnOrigin> others) {
    return new TableVersion(until, width, lastNumber, others, partitions);
  }

  /**
   * Why one of these columns of the present table cannot be told from such a row, if one cannot.
   */
  public Optional<String> doubt(TableSchema present, Collection<String> columns) {
    return IntStream.range(0, origins.size())
        .filter(i -> columns.contains(present.columns().get(i).name()))
        .mapToObj(i -> origins.get(i).doubt())
        .filter(doubt -> !doubt.isEmpty())
        .findFirst();
  }
}
