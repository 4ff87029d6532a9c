package dev.sievesync.job.engine.mysql.binlog;

import dev.sievesync.job.engine.jdbc.Sql;
import dev.sievesync.job.engine.mysql.MySqlSource;
import dev.sievesync.job.engine.source.LogPosition;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * Waits for the commits that Oracle MySQL has logged but that queries do not see yet. It takes no
 * lock and needs no privilege beyond reading the binlog.
 *
 * <p>A commit takes ownership of a GTID, or with GTIDs off is counted as anonymous, before it is
 * written to the binlog. It gives that up only after InnoDB has made it visible. See {@code
 * MYSQL_BIN_LOG::ordered_commit} in the server's sql/binlog.cc.
 */
final class InvisibleCommits {
  private static final int UNKNOWN_VARIABLE = 1193;
  private static final Duration LONGEST_PAUSE = Duration.ofSeconds(1);

  /** A GTID's number and its session, as {@code gtid_owned} lists them. */
  private static final Pattern OWNED = Pattern.compile("\\d+#\\d+");

  private final MySqlSource source;
  private final Connection connection;
  private final Consumer<String> notices;
  private Duration pause = Duration.ofMillis(1);

  private InvisibleCommits(MySqlSource source, Connection connection, Consumer<String> notices) {
    this.source = source;
    this.connection = connection;
    this.notices = notices;
  }

  /** Returns once queries see every commit before {@code end}, which the binlog has reached. */
  static void await(
      MySqlSource source, Connection connection, LogPosition end, Consumer<String> notices)
      throws SQLException {
    InvisibleCommits pending = new InvisibleCommits(source, connection, notices);
    // gtid_mode can change while the server runs, so there may be commits of both kinds.
    pending.awaitThoseWithGtids();
    pending.awaitAnonymous(end);
  }

  /** Whether commits become visible in the binlog's order, as they do by default. */
  static boolean areOrdered(Connection connection) throws SQLException {
    return Sql.string(connection, "SELECT @@GLOBAL.binlog_order_commits").equals("1");
  }

  private void awaitThoseWithGtids() throws SQLException {
    Set<String> left = owned();
    while (!left.isEmpty()) {
      pause();
      left.retainAll(owned());
    }
  }

  private Set<String> owned() throws SQLException {
    try {
      return OWNED
          .matcher(Sql.string(connection, "SELECT @@GLOBAL.gtid_owned"))
          .results()
          .map(MatchResult::group)
          .collect(Collectors.toCollection(HashSet::new));
    } catch (SQLException e) {
      // OceanBase lacks the variable. It logs a commit only after the commit is visible.
      if (e.getErrorCode() == UNKNOWN_VARIABLE) {
        return Set.of();
      }
      throw e;
    }
  }

  /**
   * The server only counts these, and on a busy one the count is never 0. But a commit that is
   * pending keeps all later ones pending. So if no more are pending than were logged after {@code
   * end}, none of them lies before it.
   */
  private void awaitAnonymous(LogPosition end) throws SQLException {
    Set<LogPosition> later = new HashSet<>();
    LogPosition listed = end;
    while (anonymous() > later.size()) {
      pause();
      if (areOrdered(connection)) {
        LogPosition now = Binlog.endOffset(connection);
        BinlogListing.visitBetween(
            source,
            connection,
            listed,
            now,
            (file, entry) -> {
              if (entry.type().equals("Xid")) {
                later.add(new LogPosition("", file, entry.offset()));
              }
            });
        listed = now;
      }
    }
  }

  private long anonymous() throws SQLException {
    return Sql.first(
            connection,
            "SHOW GLOBAL STATUS LIKE 'Ongoing_anonymous_transaction_count'",
            row -> row.getLong(2))
        .orElse(0L);
  }

  private void pause() throws SQLException {
    if (pause.compareTo(LONGEST_PAUSE) < 0) {
      pause = pause.multipliedBy(2);
    } else {
      notices.accept("Waiting for the commits that are under way at the source.");
    }
    LockSupport.parkNanos(pause.toNanos());
    if (Thread.currentThread().isInterrupted()) {
      throw new SQLException("The wait for the source's commits was interrupted", "70100");
    }
  }
}
