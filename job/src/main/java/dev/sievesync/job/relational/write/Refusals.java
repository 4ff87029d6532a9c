package dev.sievesync.job.relational.write;

import dev.sievesync.job.engine.jdbc.Failures;
import dev.sievesync.job.relational.plan.Flow;
import dev.sievesync.udf.objects.Route;
import java.sql.Connection;
import java.sql.SQLException;

/** Looks for a cause other than the row itself when the destination refuses one. */
final class Refusals {
  private Refusals() {}

  /**
   * Throws what makes the job go on, if it finds such a cause.
   *
   * @param connection the destination's, whose transaction is rolled back
   */
  static void excuse(Flow flow, Route route, Connection connection) throws SQLException {
    connection.rollback();
    // The log shows no change to a type, so a new label can arrive before the catalog is next read.
    flow.source().requireUnaltered(route.source());
    if (SecondaryIndexes.giveWay(flow, flow.target(route), connection)) {
      throw Failures.retry(
          route.target() + ": an index was dropped, and the write is to be tried again");
    }
  }
}
