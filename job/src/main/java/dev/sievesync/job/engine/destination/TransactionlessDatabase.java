package dev.sievesync.job.engine.destination;

import java.sql.Connection;
import java.sql.SQLException;

/**
 * A destination on which each statement takes effect at once, and that has no locks. Its
 * connections ignore commits, rollbacks and savepoints. So whatever the job writes in one
 * transaction elsewhere is ordered such that it can be cut short anywhere and repeated.
 */
public interface TransactionlessDatabase extends DestinationDatabase {
  /** The server's clock, by which the lease that stands for the job's lock runs out. */
  long epochSecond(Connection connection) throws SQLException;
}
