package dev.sievesync.job.relational.ledger;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sievesync.job.engine.destination.DestinationDatabase;
import dev.sievesync.job.engine.jdbc.Sql;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.UUID;
import org.apache.flink.util.IOUtils;

/**
 * The job's lock as that of a session, which goes with the process however that ends.
 *
 * <p>The server can keep a session whose connection was cut. So that this process can tell such an
 * orphan of its own from another process, each session first takes a lock that only it would take.
 */
final class SessionLock implements Hold {
  /** A killed process's session takes a moment to end. */
  private static final Duration PATIENCE = Duration.ofSeconds(3);

  private static final Duration SLOWEST_PACE = Duration.ofSeconds(5);
  private static final String LOCK_NOT_AVAILABLE = "55P03";
  private static final UUID PROCESS = UUID.randomUUID();

  private final DestinationDatabase database;
  private final String job;
  private Connection connection;

  SessionLock(DestinationDatabase database, String job) throws SQLException, InterruptedException {
    this.database = database;
    this.job = job;
    this.connection = acquire(database, job);
  }

  /** If nobody has the lock, this has it for a moment, which a run that is starting waits out. */
  static boolean isHeld(DestinationDatabase database, String job) throws SQLException {
    try (Connection session = database.connect()) {
      return !database.tryLock(session, "sievesync_" + job);
    }
  }

  private static Connection acquire(DestinationDatabase database, String job)
      throws SQLException, InterruptedException {
    Connection session = database.limitIdling(database.connect());
    try {
      if (!await(
          database, session, UUID.nameUUIDFromBytes((PROCESS + job).getBytes(UTF_8)).toString())) {
        throw new SQLException(
            "the destination has not yet ended the cut session that holds the job's lock",
            LOCK_NOT_AVAILABLE);
      }
      if (!await(database, session, job)) {
        throw JobLock.taken(job, database.silenceLimit());
      }
      return session;
    } catch (SQLException | InterruptedException | RuntimeException e) {
      IOUtils.closeQuietly(session);
      throw e;
    }
  }

  private static boolean await(DestinationDatabase database, Connection session, String lock)
      throws SQLException, InterruptedException {
    Instant deadline = Instant.now().plus(PATIENCE);
    while (!database.tryLock(session, "sievesync_" + lock)) {
      if (Instant.now().isAfter(deadline)) {
        return false;
      }
      Thread.sleep(100);
    }
    return true;
  }

  @Override
  public Duration pace() {
    return Collections.min(List.of(database.silenceLimit().dividedBy(4), SLOWEST_PACE));
  }

  @Override
  public void renew() throws SQLException, InterruptedException {
    if (!connection.isValid((int) database.silenceLimit().toSeconds())) {
      Sql.abort(connection);
      connection = acquire(database, job);
    }
  }

  @Override
  public void release() throws SQLException {
    connection.close();
  }
}
