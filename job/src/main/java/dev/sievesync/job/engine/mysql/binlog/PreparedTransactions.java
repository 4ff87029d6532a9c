package dev.sievesync.job.engine.mysql.binlog;

import dev.sievesync.job.engine.mysql.binlog.BinlogContext.GtidPosition;
import dev.sievesync.job.engine.source.LogEvent.RowChange;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The changes of XA transactions, which are logged when they prepare and count if they commit. */
final class PreparedTransactions {
  private record Prepared(GtidPosition start, List<RowChange> changes, long bytes) {}

  private final Map<String, Prepared> byName = new LinkedHashMap<>();
  private long bytes;

  /** {@code name} is the transaction's, as XA COMMIT is logged with it. */
  void add(String name, GtidPosition start, List<RowChange> changes) {
    if (!changes.isEmpty()) {
      long size = changes.stream().mapToLong(RowChange::heapBytes).sum();
      byName.put(name.toLowerCase(Locale.ROOT), new Prepared(start, List.copyOf(changes), size));
      bytes += size;
    }
  }

  /** Empty for one that changed no followed table, or whose changes a copy has. */
  List<RowChange> remove(String name) {
    Prepared prepared = byName.remove(name.toLowerCase(Locale.ROOT));
    if (prepared == null) {
      return List.of();
    }
    bytes -= prepared.bytes;
    return prepared.changes;
  }

  long heapBytes() {
    return bytes;
  }

  @Nullable GtidPosition earliest() {
    return byName.isEmpty() ? null : byName.values().iterator().next().start;
  }
}
