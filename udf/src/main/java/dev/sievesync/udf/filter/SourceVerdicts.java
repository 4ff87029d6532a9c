package dev.sievesync.udf.filter;

import dev.sievesync.udf.row.Row;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Asks the source about rows, in batches, and remembers the latest answers. */
final class SourceVerdicts implements AutoCloseable {
  private static final int BATCH_ROWS = 1_000;
  private static final long BATCH_BYTES = 1 << 20;
  private static final long CACHE_BYTES = 1 << 20;

  private final SourceJudge judge;
  private final Map<Row, Boolean> cache = new LinkedHashMap<>(16, 0.75f, true);
  private long cachedBytes;
  private @Nullable SharedSession session;

  SourceVerdicts(SourceJudge judge) {
    this.judge = judge;
  }

  /** Those of {@code rows} that pass. */
  Set<Row> passing(List<Row> rows) throws SQLException {
    Set<Row> passing = new HashSet<>();
    Set<Row> unknown = new LinkedHashSet<>();
    for (Row row : rows) {
      Boolean known = cache.get(row);
      if (known == null) {
        unknown.add(row);
      } else if (known) {
        passing.add(row);
      }
    }
    for (Iterator<Row> rest = unknown.iterator(); rest.hasNext(); ) {
      List<Row> batch = nextBatch(rest);
      if (session == null) {
        session = SharedSession.acquire(judge);
      }
      session.passing(judge, batch).forEach(index -> passing.add(batch.get(index)));
      batch.forEach(row -> remember(row, passing.contains(row)));
    }
    return passing;
  }

  private static List<Row> nextBatch(Iterator<Row> rest) {
    List<Row> batch = new ArrayList<>();
    long bytes = 0;
    while (rest.hasNext() && batch.size() < BATCH_ROWS && bytes < BATCH_BYTES) {
      Row row = rest.next();
      batch.add(row);
      bytes += row.heapBytes();
    }
    return batch;
  }

  private void remember(Row row, boolean passes) {
    cache.put(row, passes);
    cachedBytes += row.heapBytes();
    for (Iterator<Row> oldest = cache.keySet().iterator(); cachedBytes > CACHE_BYTES; ) {
      cachedBytes -= oldest.next().heapBytes();
      oldest.remove();
    }
  }

  @Override
  public void close() throws SQLException {
    SharedSession held = session;
    session = null;
    if (held != null) {
      held.release();
    }
  }
}
