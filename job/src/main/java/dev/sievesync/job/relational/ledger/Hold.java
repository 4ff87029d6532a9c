package dev.sievesync.job.relational.ledger;

import java.sql.SQLException;
import java.time.Duration;

/** One process's way of holding a {@link JobLock}. After it is made, one thread uses it. */
interface Hold {
  /** How often it is to be renewed. */
  Duration pace();

  /**
   * Keeps the lock, or takes it again after a cut.
   *
   * @throws BadInputException if another process has it
   */
  void renew() throws SQLException, InterruptedException;

  void release() throws SQLException;
}
