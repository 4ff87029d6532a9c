package dev.sievesync.job.engine.postgres.wal;

import dev.sievesync.job.engine.jdbc.Sql;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.function.Consumer;

/** Waits out the source's writers, whose commits may be in the WAL and still be invisible. */
final class OpenTransactions {
  private static final long POLL_MILLIS = 50;

  private OpenTransactions() {}

  static void announce(Connection connection, Consumer<String> notices) throws SQLException {
    if (Sql.exists(connection, "SELECT 1 FROM pg_stat_activity WHERE backend_xid IS NOT NULL")) {
      notices.accept("Waiting for the source's open transactions to end, so that none is missed.");
    }
  }

  static void await(Connection connection) throws SQLException, InterruptedException {
    String horizon = Sql.string(connection, "SELECT txid_current()");
    while (!Sql.exists(
        connection,
        "SELECT 1 WHERE txid_snapshot_xmin(txid_current_snapshot()) > ?::bigint",
        horizon)) {
      Thread.sleep(POLL_MILLIS);
    }
  }
}
