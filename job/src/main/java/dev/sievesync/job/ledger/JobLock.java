package dev.sievesync.job.ledger;

import dev.sievesync.job.engine.DestinationDatabase;
import dev.sievesync.udf.problem.BadInputException;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import org.apache.flink.util.IOUtils;

/**
 * Keeps a second process off a job, on any machine. It is a lock of a session at the destination,
 * so it goes with the process, however that ends.
 */
public final class JobLock implements AutoCloseable {
  /** A killed process's session takes a moment to end. */
  private static final Duration PATIENCE = Duration.ofSeconds(3);

  private static final int PING_SECONDS = 5;

  private final DestinationDatabase database;
  private final String job;
  private Connection connection;

  public JobLock(DestinationDatabase database, String job)
      throws SQLException, InterruptedException {
    this.database = database;
    this.job = job;
    this.connection = acquire(database, job);
  }

  private static Connection acquire(DestinationDatabase database, String job)
      throws SQLException, InterruptedException {
    Connection session = database.connect();
    Instant deadline = Instant.now().plus(PATIENCE);
    while (!database.tryLock(session, "sievesync_" + job)) {
      if (Instant.now().isAfter(deadline)) {
        session.close();
        throw new BadInputException(
            "The job "
                + job
                + " is already running: another process holds its lock at the destination. Stop"
                + " that one first.");
      }
      Thread.sleep(100);
    }
    return session;
  }

  /** Keeps the session from idling out, and takes the lock again after the server restarted. */
  public void keep() throws SQLException, InterruptedException {
    if (!connection.isValid(PING_SECONDS)) {
      close();
      connection = acquire(database, job);
    }
  }

  @Override
  public void close() {
    IOUtils.closeQuietly(connection);
  }
}
