package dev.sievesync.job.relational.write;

import dev.sievesync.job.relational.plan.Flow;
import java.sql.SQLException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A commit is in the source's log a moment before its queries see it. */
final class Visibility {
  private static final Logger LOG = LoggerFactory.getLogger(Visibility.class);

  private Visibility() {}

  /** Returns once queries see every change that has been read from the log. */
  static void await(Flow flow) throws SQLException {
    try {
      flow.log().awaitVisible(LOG::info);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new SQLException("the wait for the source's open transactions was interrupted", e);
    }
  }
}
