package dev.sievesync.job.engine.postgres.wal;

import dev.sievesync.job.engine.postgres.PostgresPartitions;
import dev.sievesync.udf.row.Partition;
import dev.sievesync.udf.row.TableSchema;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/** Finds the partitions whose rows may have come or gone with no change in the WAL. */
record PartitionTracer(Connection connection) {
  /** Each as it was, and as it is. */
  List<Partition> unlogged(TableSchema old, TableSchema now) throws SQLException {
    List<Partition> changed = new ArrayList<>(missing(old, now));
    List<Partition> fresh = missing(now, old);
    Set<String> untouched =
        fresh.isEmpty() ? Set.of() : PostgresPartitions.untouched(connection, fresh);
    fresh.stream().filter(each -> !untouched.contains(each.id())).forEach(changed::add);
    return changed;
  }

  private static List<Partition> missing(TableSchema table, TableSchema other) {
    Set<Partition> others = Set.copyOf(other.partitions());
    return table.partitions().stream().filter(each -> !others.contains(each)).toList();
  }
}
