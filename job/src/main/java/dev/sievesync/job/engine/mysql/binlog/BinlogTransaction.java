package dev.sievesync.job.engine.mysql.binlog;

import dev.sievesync.job.engine.source.LogEvent.RowChange;
import dev.sievesync.job.engine.source.LogReader;
import dev.sievesync.job.engine.source.LogScope;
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

  /** For all XA transactions together, whose changes cannot flow on. */
  private static final long MOST_PREPARED_BYTES = 32 << 20;

  enum Type {
    PLAIN,
    XA
  }

  private final LogScope scope;
  private final BinlogCursor cursor;
  private final PreparedTransactions prepared;
  private final UnlistedXa unlisted;
  private final LogReader.Listener listener;
  private final List<RowChange> held = new ArrayList<>();
  private final Map<String, Long> savepoints = new HashMap<>();
  private final Set<Integer> releasedTables = new HashSet<>();
  private @Nullable Type open;
  private long heldBytes;
  private long released;

  BinlogTransaction(
      LogScope scope,
      BinlogCursor cursor,
      PreparedTransactions prepared,
      UnlistedXa unlisted,
      LogReader.Listener listener) {
    this.cursor = cursor;
    this.prepared = prepared;
    this.unlisted = unlisted;
    this.scope = scope;
    this.listener = listener;
  }

  boolean isOpen() {
    return open != null;
  }

  void begin(Type type) {
    open = type;
  }

  /** Before the saved position, only an XA transaction can have changes that are still due. */
  boolean counts() {
    return open == Type.XA || !cursor.isRereading();
  }

  void add(RowChange change) throws SQLException, InterruptedException {
    held.add(change);
    heldBytes += change.heapBytes();
    if (open != Type.XA && heldBytes > MOST_HELD_BYTES) {
      release();
    } else if (open == Type.XA && heldBytes + prepared.heapBytes() > MOST_PREPARED_BYTES) {
      for (RowChange dropped : held) {
        scope.abandon(dropped.table(), "an XA transaction was too large to hold until its commit");
      }
      released += held.size();
      held.clear();
      heldBytes = 0;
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
    } else if (sql.startsWith("XA COMMIT ")) {
      commitPrepared(sql.substring("XA COMMIT ".length()));
    } else if (sql.startsWith("XA ROLLBACK ")) {
      String name = sql.substring("XA ROLLBACK ".length());
      prepared.remove(name);
      unlisted.forget(name);
      rollBack();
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
    if (!cursor.isRereading()) {
      release();
    }
    end();
  }

  void prepare(String name) {
    prepared.add(name, cursor.gtidPosition(), held);
    unlisted.prepare(name, cursor.position());
    end();
  }

  private void commitPrepared(String name) throws SQLException, InterruptedException {
    if (cursor.isRereading()) {
      unlisted.forget(name);
    } else {
      unlisted.commit(name);
    }
    prepared.remove(name).stream()
        .filter(change -> scope.follows(change.table()))
        .forEach(held::add);
    commit();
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
      cursor.beforeEmitting();
      listener.accept(change);
      releasedTables.add(change.table());
    }
    released += held.size();
    held.clear();
    heldBytes = 0;
  }

  private void end() {
    open = null;
    held.clear();
    released = 0;
    heldBytes = 0;
    savepoints.clear();
    releasedTables.clear();
  }

  private static String savepoint(String sql, String verb) {
    return sql.substring(verb.length()).replaceAll("[`\"]", "").toLowerCase(Locale.ROOT);
  }
}
