package dev.sievesync.job.engine.jdbc;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.apache.flink.util.concurrent.ExecutorThreadFactory;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Lifts a connection's timeout for statements whose time grows with a table, and still ends it
 * after a silent cut. The server then shows the session as idle, while the job waits for an answer.
 * So the connection must be kept at work until this is closed.
 */
public final class SilenceWatch implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(SilenceWatch.class);

  private final Database database;
  private final Connection connection;
  private final LiftedTimeout lifted;
  private final ScheduledExecutorService timer =
      Executors.newSingleThreadScheduledExecutor(new ExecutorThreadFactory("sievesync-silence"));

  @SuppressWarnings("FutureReturnValueIgnored") // The task keeps its own failures.
  public SilenceWatch(Database database, Connection connection) throws SQLException {
    this.database = database;
    this.connection = connection;
    long millis = database.silenceLimit().toMillis();
    database
        .idleCheck(connection)
        .ifPresent(
            check ->
                timer.scheduleWithFixedDelay(
                    () -> look(check), millis, millis / 4, TimeUnit.MILLISECONDS));
    this.lifted = new LiftedTimeout(connection);
  }

  private void look(Database.IdleCheck check) {
    try (Connection other = database.connect()) {
      if (check.isIdle(other) && !timer.isShutdown()) {
        Sql.abort(connection);
      }
    } catch (SQLException | RuntimeException e) {
      LOG.debug("A long statement's session could not be looked at", e);
    }
  }

  @Override
  public void close() throws SQLException {
    timer.shutdownNow();
    lifted.close();
  }
}
