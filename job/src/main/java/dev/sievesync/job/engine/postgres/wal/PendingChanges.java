package dev.sievesync.job.engine.postgres.wal;

import dev.sievesync.job.engine.source.LogEvent;
import dev.sievesync.job.engine.source.LogReader;
import dev.sievesync.udf.row.Row;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Passes changes on in order, holding some back so that generated columns are computed in batches.
 */
final class PendingChanges {
  private static final long MOST_BYTES = 1 << 20;

  private final GeneratedValues generated;
  private final LogReader.Listener listener;
  private final List<LogEvent.RowChange> changes = new ArrayList<>();
  private @Nullable Relation relation;
  private long bytes;

  PendingChanges(GeneratedValues generated, LogReader.Listener listener) {
    this.generated = generated;
    this.listener = listener;
  }

  void add(Relation of, LogEvent.RowChange change) throws SQLException, InterruptedException {
    if (relation != null && relation.tableIndex() != of.tableIndex()) {
      flush();
    }
    if (of.computed().isEmpty()) {
      listener.accept(change);
      return;
    }
    relation = of;
    changes.add(change);
    bytes += change.heapBytes();
    if (bytes >= MOST_BYTES) {
      flush();
    }
  }

  void flush() throws SQLException, InterruptedException {
    if (relation == null) {
      return;
    }
    List<byte[][]> whole = new ArrayList<>();
    for (LogEvent.RowChange change : changes) {
      Stream.of(change.beforeKnown() ? change.before() : null, change.after())
          .filter(Objects::nonNull)
          .forEach(row -> whole.add(row.cells()));
    }
    generated.fill(relation.table(), relation.computed(), whole);
    Iterator<byte[][]> filled = whole.iterator();
    for (LogEvent.RowChange change : changes) {
      Row before =
          change.beforeKnown() && change.before() != null
              ? new Row(filled.next())
              : change.before();
      Row after = change.after() == null ? null : new Row(filled.next());
      listener.accept(new LogEvent.RowChange(change.table(), before, change.beforeKnown(), after));
    }
    relation = null;
    changes.clear();
    bytes = 0;
  }
}
