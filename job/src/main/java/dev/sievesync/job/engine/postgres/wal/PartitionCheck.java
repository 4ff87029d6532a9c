package dev.sievesync.job.engine.postgres.wal;

import dev.sievesync.job.engine.postgres.PostgresPartitions;
import dev.sievesync.job.engine.source.LogScope;
import dev.sievesync.job.engine.source.PartitionChanges;
import dev.sievesync.udf.row.Partition;
import dev.sievesync.udf.row.TableSchema;
import java.sql.SQLException;
import java.util.Optional;

/** Makes sure that the plan accounts for each partition of which the reader meets changes. */
record PartitionCheck(LogScope scope, int table, UnchangedValues source) {
  /** If not, the reader has halted or has abandoned the table. */
  boolean admits(String id, long transaction) throws SQLException, InterruptedException {
    PartitionChanges later = scope.partitionChanges(table);
    if (later.replaced().contains(id)) {
      return true;
    }
    TableSchema schema = scope.tables().get(table).schema();
    Optional<Partition> known =
        schema.partitions().stream().filter(each -> each.id().equals(id)).findFirst();
    if (known.isEmpty() && source.hasPartition(schema, id)) {
      scope.halt(table);
    } else if (known.isEmpty()) {
      scope.abandon(table, "one of its partitions came and went while the job was not looking");
    } else if (later.created().contains(id) && mayHaveMade(transaction, known.get())) {
      // Such a TRUNCATE keeps the file.
      scope.abandon(
          table,
          "a partition was written by the transaction that may have made it, where TRUNCATE leaves"
              + " no trace");
    } else {
      return true;
    }
    return false;
  }

  /** Its subtransactions have higher numbers, which wrap around at 32 bits. */
  private static boolean mayHaveMade(long transaction, Partition partition) {
    return (int) (PostgresPartitions.attachedBy(partition) - transaction) >= 0;
  }
}
