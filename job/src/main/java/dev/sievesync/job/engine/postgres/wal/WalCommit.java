package dev.sievesync.job.engine.postgres.wal;

import java.nio.ByteBuffer;
import java.util.Optional;

/**
 * A transaction's commit record. Two histories of a server can have commits at one LSN, but not
 * also in the same microsecond.
 */
record WalCommit(long lsn, long micros) {
  private static final int LSN_AT = 1;
  private static final int TIME_AT = 9;

  /**
   * Stands for the last commit of a reader that has been sent none from {@code lsn} on. It does not
   * know what came before.
   */
  static WalCommit noneSince(long lsn) {
    return new WalCommit(lsn - 1, 0);
  }

  boolean wasSent() {
    return micros != 0;
  }

  /** The commit that a message announces, if it is a Begin message. */
  static Optional<WalCommit> announcedBy(ByteBuffer message) {
    return message.get(0) == 'B'
        ? Optional.of(new WalCommit(message.getLong(LSN_AT), message.getLong(TIME_AT)))
        : Optional.empty();
  }
}
