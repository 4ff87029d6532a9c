package dev.sievesync.job.engine.postgres;

import java.nio.ByteBuffer;
import java.util.Optional;

/**
 * A transaction's commit record. Two histories of a server can have commits at one place, but not
 * also in the same microsecond.
 */
record WalCommit(long lsn, long micros) {
  /** Stands for the last commit of a reader that has been sent none. */
  static final WalCommit NONE = new WalCommit(0, 0);

  private static final int LSN_AT = 1;
  private static final int TIME_AT = 9;

  /** The commit that a message announces, if it is a Begin message. */
  static Optional<WalCommit> announcedBy(ByteBuffer message) {
    return message.get(0) == 'B'
        ? Optional.of(new WalCommit(message.getLong(LSN_AT), message.getLong(TIME_AT)))
        : Optional.empty();
  }
}
