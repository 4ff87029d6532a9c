package dev.sievesync.job.engine.mysql.binlog;

import dev.sievesync.job.engine.mysql.MySqlSource;
import dev.sievesync.job.engine.mysql.binlog.BinlogListing.BinlogFile;
import dev.sievesync.job.engine.source.LogPosition;
import dev.sievesync.job.engine.source.LogScope;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.regex.Matcher;
import org.jspecify.annotations.Nullable;

/**
 * Has tables copied again when an XA transaction commits that their copy may not have waited for.
 * If the user may not list prepared transactions, {@link XaRecovery} lets a copy start on a server
 * that has run none since it started. But a prepared transaction outlasts a restart, and its rows
 * are then neither in the copy nor in the binlog after it.
 */
final class UnlistedXa {
  private static final String CAUSE =
      "an XA transaction has committed that may have been prepared before the copy";

  private final MySqlSource source;
  private final LogScope scope;

  /** Where each open transaction was prepared, whichever tables it changed. */
  private final Map<String, LogPosition> prepared = new HashMap<>();

  /** From here on, every prepare has been seen. Null once there is no use in looking earlier. */
  private @Nullable LogPosition seenFrom;

  private @Nullable Boolean mayList;

  /** {@code start} is where the reader starts. */
  UnlistedXa(MySqlSource source, LogScope scope, LogPosition start) {
    this.source = source;
    this.scope = scope;
    this.seenFrom = start;
  }

  void prepare(String name, LogPosition position) {
    prepared.put(key(name), position);
  }

  void forget(String name) {
    prepared.remove(key(name));
  }

  void commit(String name) throws SQLException {
    if (mayList()) {
      forget(name);
      return;
    }
    while (!prepared.containsKey(key(name)) && seenFrom != null) {
      seenFrom = listFileBefore(seenFrom);
    }
    LogPosition position = prepared.remove(key(name));
    for (int table = 0; table < scope.tables().size(); table++) {
      if (position == null || !scope.followsAt(table, position)) {
        scope.abandon(table, CAUSE);
      }
    }
  }

  private boolean mayList() throws SQLException {
    if (mayList == null) {
      try (Connection connection = source.connect()) {
        mayList = XaRecovery.mayList(connection);
      }
    }
    return mayList;
  }

  /**
   * Takes in the transactions that an earlier reader saw prepared, one file's worth. Returns that
   * file's start, or null at the oldest file's start or at a restart of the server.
   */
  private @Nullable LogPosition listFileBefore(LogPosition end) throws SQLException {
    try (Connection connection = source.connect()) {
      BinlogListing binlog = BinlogListing.of(source, connection);
      List<BinlogFile> earlier = new ArrayList<>(binlog.files());
      earlier.removeIf(file -> new LogPosition("", file.name(), 0).compareTo(end) >= 0);
      if (earlier.isEmpty()) {
        return null;
      }
      BinlogFile file = earlier.get(earlier.size() - 1);
      boolean isWhole = !file.name().equals(end.file());
      Map<String, LogPosition> open = new HashMap<>();
      AtomicBoolean rotated = new AtomicBoolean();
      binlog.visit(
          isWhole ? file : new BinlogFile(file.name(), end.offset()),
          entry -> {
            rotated.set(entry.type().equals("Rotate"));
            Matcher xa = XaRecovery.LOGGED.matcher(entry.info());
            if (xa.matches() && xa.group(1).equals("END")) {
              open.put(key(xa.group(2)), new LogPosition("", file.name(), entry.offset()));
            } else if (xa.matches()) {
              open.remove(key(xa.group(2)));
            }
            return true;
          });
      // A file that does not end in a rotation ends in a shutdown or a crash.
      if (isWhole && !rotated.get()) {
        return null;
      }
      open.forEach(prepared::putIfAbsent);
      return new LogPosition("", file.name(), 0);
    }
  }

  private static String key(String name) {
    return name.toLowerCase(Locale.ROOT);
  }
}
