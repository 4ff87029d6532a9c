package dev.sievesync.job.engine.postgres.wal;

import dev.sievesync.job.engine.jdbc.Sql;
import dev.sievesync.job.engine.postgres.PostgresSource;
import dev.sievesync.job.engine.source.LogPosition;
import dev.sievesync.udf.problem.CannotContinueException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Optional;

/** Checks that a slot still has every change that the job has yet to read. */
record SlotContinuity(PostgresSource source, String name, Publication publication) {
  /** Throws unless the slot still holds everything from {@code position} on. */
  WalOrigin requireHolds(LogPosition position) throws SQLException {
    try (Connection connection = source.connect()) {
      WalOrigin origin = WalOrigin.of(connection);
      if (!position.server().equals(origin.system())) {
        throw new CannotContinueException(
            lost(
                "the job read the server with the system identifier %s, and the URL now leads to %s"
                    .formatted(position.server(), origin.system())));
      }
      if (origin.endsBefore(position, source, connection)) {
        throw restored();
      }
      confirmedUpTo(position, connection);
      return origin;
    }
  }

  /** Where the slot stands, which must not be past {@code position}. */
  long confirmedUpTo(LogPosition position, Connection connection) throws SQLException {
    // The slot can be dropped at any moment, so it is checked after it has been read.
    long confirmed =
        Slot.lsn(
            connection,
            "SELECT coalesce(max(confirmed_flush_lsn - '0/0'), 0) FROM pg_replication_slots WHERE"
                + " slot_name = ?",
            name);
    requireUsable(connection);
    if (confirmed > position.offset()) {
      throw new CannotContinueException(
          lost(
              "it has moved past the job's saved state, which is lost or an old one. Restore the"
                  + " latest state if you can"));
    }
    return confirmed;
  }

  CannotContinueException restored() {
    return new CannotContinueException(
        lost(
            "the server was restored or failed over to a point before changes that the job has"
                + " read"));
  }

  void requireUsable(Connection connection) throws SQLException {
    Optional<String> damage = damage(connection);
    if (damage.isPresent()) {
      throw new CannotContinueException(damage.get());
    }
  }

  /** What keeps a slot that the job has made from being read, if anything does. */
  Optional<String> damage(Connection connection) throws SQLException {
    if (!Sql.exists(
        connection,
        "SELECT 1 FROM pg_replication_slots WHERE slot_name = ? AND wal_status IS DISTINCT FROM"
            + " 'lost'",
        name)) {
      return Optional.of(lost("it was dropped or invalidated"));
    }
    return publication().sendsEveryKindOfChange(connection)
        ? Optional.empty()
        : Optional.of(lost("its publication was altered or dropped"));
  }

  private String lost(String cause) {
    return "source: the replication slot %s no longer has the changes that this job needs: %s. To copy again, run `sievesync drop`, then run the job with `existing: replace`."
        .formatted(name, cause);
  }
}
