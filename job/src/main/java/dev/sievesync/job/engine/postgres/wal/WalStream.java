package dev.sievesync.job.engine.postgres.wal;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.sievesync.job.engine.jdbc.Sql;
import dev.sievesync.job.engine.postgres.PostgresDatabase;
import dev.sievesync.job.engine.source.LogPosition;
import java.nio.ByteBuffer;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import org.apache.flink.util.concurrent.ExecutorThreadFactory;
import org.jspecify.annotations.Nullable;
import org.postgresql.PGConnection;
import org.postgresql.replication.LogSequenceNumber;
import org.postgresql.replication.PGReplicationStream;

/**
 * A slot's stream, with a thread that keeps it alive while its reader is held up, and ends it when
 * the link has gone silent. The driver shows neither keepalives nor timeouts, so silence is left to
 * the server to notice: it ends a sender that it does not hear from, which the slot then shows.
 */
final class WalStream implements AutoCloseable {
  private static final int STATUS_SECONDS = 5;
  private static final long RELEASE_POLL_MILLIS = 50;
  private static final String CONNECTION_FAILURE = "08006";

  private final Slot slot;
  private final Connection connection;
  private final int sender;
  private final Duration limit;
  private final Lock inUse = new ReentrantLock();
  private final ScheduledExecutorService watchdog =
      Executors.newSingleThreadScheduledExecutor(new ExecutorThreadFactory("sievesync-wal-watch"));
  private volatile @Nullable PGReplicationStream stream;
  private volatile @Nullable SQLException failure;

  /** Whether a message has come since the watchdog's last look. */
  private volatile boolean heard;

  private long heardNanos = System.nanoTime();

  WalStream(Slot slot, Connection connection) throws SQLException {
    this.slot = slot;
    this.connection = connection;
    // The number that the driver got at the login may be a proxy's invention.
    this.sender = Integer.parseInt(Sql.string(connection, "SELECT pg_backend_pid()"));
    this.limit = slot.source().silenceLimit();
  }

  /**
   * Starts where the slot stands, or at {@code earliest} if that is later. Returns that position,
   * which is not past {@code from}.
   */
  @SuppressWarnings("FutureReturnValueIgnored") // The task keeps its own failures.
  long start(LogPosition from, long earliest) throws SQLException {
    // pgoutput prints values as this session would.
    Sql.execute(
        connection, PostgresDatabase.SESSION, "SET wal_sender_timeout = " + limit.toMillis());
    markForFailover();
    // Otherwise the server ends the stream at any text that is not UTF-8, even in a column that is
    // left out, and never gets past it.
    Sql.execute(
        connection,
        "SELECT set_config('client_encoding', 'SQL_ASCII', false) WHERE getdatabaseencoding() ="
            + " 'SQL_ASCII'");
    // The driver would swallow a timeout inside a message, and then read on from its middle.
    Sql.untimed(connection);
    long millis = limit.toMillis() / 4;
    watchdog.scheduleWithFixedDelay(this::watch, millis, millis, TimeUnit.MILLISECONDS);
    stream =
        connection
            .unwrap(PGConnection.class)
            .getReplicationAPI()
            .replicationStream()
            .logical()
            .withSlotName('"' + slot.name() + '"')
            .withStartPosition(LogSequenceNumber.valueOf(earliest))
            .withSlotOption("proto_version", 1)
            .withSlotOption("publication_names", slot.name())
            .withStatusInterval(STATUS_SECONDS, TimeUnit.SECONDS)
            .withAutomaticFlush(false)
            .start();
    // The slot's position is read only now, as a former session could move it until this one had
    // the slot.
    try (Connection other = slot.source().connect()) {
      return Math.max(earliest, slot.continuity().confirmedUpTo(from, other));
    }
  }

  /** A slot lacks the mark if it is a copy of the user's, or was made by an older job or server. */
  private void markForFailover() throws SQLException {
    if (Slot.canFailOver(connection)
        && Sql.exists(
            connection,
            "SELECT 1 FROM pg_replication_slots WHERE slot_name = ? AND NOT failover AND NOT"
                + " active",
            slot.name())) {
      Sql.execute(connection, "ALTER_REPLICATION_SLOT \"" + slot.name() + "\" (FAILOVER true)");
    }
  }

  /** The next message, if one is waiting. */
  @Nullable ByteBuffer poll() throws SQLException {
    inUse.lock();
    try {
      ByteBuffer message = requireNonNull(stream).readPending();
      if (message == null && requireNonNull(stream).isClosed()) {
        throw new SQLException("The source ended the replication stream", CONNECTION_FAILURE);
      }
      if (message != null && !heard) {
        heard = true;
      }
      return message;
    } catch (SQLException e) {
      throw requireNonNullElse(failure, e);
    } finally {
      inUse.unlock();
    }
  }

  long received() {
    return requireNonNull(stream).getLastReceiveLSN().asLong();
  }

  void confirm(long lsn) throws SQLException {
    PGReplicationStream open = requireNonNull(stream);
    inUse.lock();
    try {
      open.setFlushedLSN(LogSequenceNumber.valueOf(lsn));
      open.setAppliedLSN(LogSequenceNumber.valueOf(lsn));
      open.forceUpdateStatus();
    } finally {
      inUse.unlock();
    }
  }

  /** Ends the stream, and returns once another can have the slot. */
  void release() throws SQLException, InterruptedException {
    close();
    Sql.abort(connection);
    // After a silent cut, the server takes until its own timeout.
    while (slot.isStreamedBy(sender)) {
      Thread.sleep(RELEASE_POLL_MILLIS);
    }
  }

  private void watch() {
    try {
      PGReplicationStream open = stream;
      if (open != null && inUse.tryLock(limit.toMillis() / 4, TimeUnit.MILLISECONDS)) {
        try {
          open.forceUpdateStatus();
        } finally {
          inUse.unlock();
        }
      }
      if (heard) {
        heard = false;
        heardNanos = System.nanoTime();
      }
      if (System.nanoTime() - heardNanos > limit.toNanos() && !slot.isStreamedBy(sender)) {
        throw new SQLException("The replication connection went silent", CONNECTION_FAILURE);
      }
    } catch (SQLException e) {
      failure = requireNonNullElse(failure, e);
      Sql.abort(connection);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  @Override
  public void close() {
    watchdog.shutdownNow();
  }
}
