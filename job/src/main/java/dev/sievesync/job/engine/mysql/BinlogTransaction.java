package dev.sievesync.job.engine.mysql;

import dev.sievesync.job.engine.LogEvent.RowChange;
import dev.sievesync.job.engine.LogReader;
import dev.sievesync.job.engine.LogScope;
import dev.sievesync.udf.problem.CannotContinueException;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Holds a transaction's changes until it commits. The binlog can have rows that were rolled back,
 * when the transaction also touched a table that has no transactions.
 */
final class BinlogTransaction {
  /** Past this, changes flow on, so that a transaction of any size fits in memory. */
  private static final long MOST_HELD_BYTES = 16 << 20;

  enum Type {
    PLAIN,
    XA
  }

  private final LogScope scope;
  private final LogReader.Listener listener;
  private final List<RowChange> held = new ArrayList<>();
  private final Map<String, Long> savepoints = new HashMap<>();
  private final Set<Integer> releasedTables = new HashSet<>();
  private @Nullable Type open;
  private long heldBytes;
  private long released;

  BinlogTransaction(LogScope scope, LogReader.Listener listener) {
    this.scope = scope;
    this.listener = listener;
  }

  boolean isOpen() {
    return open != null;
  }

  void begin(Type type) {
    open = type;
  }

  void add(RowChange change) throws InterruptedException {
    if (open == Type.XA) {
      throw new CannotContinueException(
          scope.tables().get(change.table()).schema().name()
              + ": the table was changed in an XA transaction, whose rows are logged before it is"
              + " known whether they count. Exclude the table; or once it gets no more XA, run"
              + " `sievesync drop`, then run the job with `existing: replace`.");
    }
    held.add(change);
    heldBytes += change.heapBytes();
    if (heldBytes > MOST_HELD_BYTES) {
      release();
    }
  }

  /** Acts on a statement that steers the transaction, or returns false if it is another kind. */
  boolean control(String sql) throws SQLException, InterruptedException {
    if (sql.equals("BEGIN")) {
      begin(Type.PLAIN);
    } else if (sql.equals("COMMIT")) {
      commit();
    } else if (sql.equals("ROLLBACK")) {
      rollBack();
    } else if (sql.startsWith("XA START")) {
      begin(Type.XA);
    } else if (sql.startsWith("SAVEPOINT ")) {
      savepoints.put(savepoint(sql, "SAVEPOINT "), released + held.size());
    } else if (sql.startsWith("ROLLBACK TO ")) {
      // A savepoint set before the transaction's first change is not logged.
      rollBackTo(savepoints.getOrDefault(savepoint(sql, "ROLLBACK TO "), 0L));
    } else {
      return false;
    }
    return true;
  }

  void commit() throws InterruptedException {
    release();
    end();
  }

  void rollBack() throws SQLException {
    rollBackTo(0);
    end();
  }

  private void rollBackTo(long count) throws SQLException {
    if (count < released) {
      for (int table : releasedTables) {
        scope.abandon(table, "a very large transaction was logged and then rolled back");
      }
    }
    held.subList((int) Math.max(count - released, 0), held.size()).clear();
  }

  private void release() throws InterruptedException {
    for (RowChange change : held) {
      listener.accept(change);
      releasedTables.add(change.table());
    }
    released += held.size();
    held.clear();
    heldBytes = 0;
  }

  private void end() {
    open = null;
    released = 0;
    heldBytes = 0;
    savepoints.clear();
    releasedTables.clear();
  }

  private static String savepoint(String sql, String verb) {
    return sql.substring(verb.length()).replaceAll("[`\"]", "").toLowerCase(Locale.ROOT);
  }
}
