package dev.sievesync.job.relational.flink.log;

import dev.sievesync.job.engine.jdbc.Failures;
import dev.sievesync.job.engine.jdbc.Sql;
import dev.sievesync.job.engine.source.ChangeLog;
import dev.sievesync.job.engine.source.LogEnd;
import dev.sievesync.job.engine.source.LogPosition;
import dev.sievesync.job.engine.source.SourceDatabase;
import dev.sievesync.job.relational.ledger.Waits;
import dev.sievesync.job.relational.plan.Flow;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Optional;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.apache.flink.util.IOUtils;
import org.apache.flink.util.concurrent.ExecutorThreadFactory;
import org.jspecify.annotations.Nullable;

/**
 * Looks at the end of a source's log each second, and at how much of it is retained. It has a
 * thread and a connection of its own, so it goes on when the reader is held up.
 */
final class LogProbe implements AutoCloseable {
  private static final long INTERVAL_MILLIS = 1_000;
  private static final int LOOKS_PER_RETENTION = 5;

  private final SourceDatabase source;
  private final ChangeLog log;
  private final LagMeter meter;
  private final Supplier<LogPosition> position;
  private final Waits.Step waiting;
  private final ScheduledExecutorService thread =
      Executors.newSingleThreadScheduledExecutor(new ExecutorThreadFactory("sievesync-probe"));
  private volatile @Nullable Connection connection;
  private volatile @Nullable Long retainedBytes;
  private volatile LogPosition end = LogPosition.NONE;
  private long looks;

  @SuppressWarnings("FutureReturnValueIgnored") // The task keeps its own failures.
  LogProbe(Flow flow, LagMeter meter, Supplier<LogPosition> position, Waits.Step waiting) {
    this.source = flow.source();
    this.log = flow.log();
    this.meter = meter;
    this.position = position;
    this.waiting = waiting;
    thread.scheduleWithFixedDelay(this::look, 0, INTERVAL_MILLIS, TimeUnit.MILLISECONDS);
  }

  /** Empty until it has been measured. */
  Optional<Long> retainedBytes() {
    return Optional.ofNullable(retainedBytes);
  }

  LogPosition end() {
    return end;
  }

  private void look() {
    try {
      Connection open = connection;
      if (open == null) {
        open = source.limitWaits(source.connect());
        connection = open;
      }
      long millis = System.currentTimeMillis();
      LogEnd seen = log.peekEnd(open);
      end = seen.position();
      meter.sawEnd(seen, millis);
      if (looks++ % LOOKS_PER_RETENTION == 0) {
        retainedBytes = log.retainedBytes(open, position.get());
      }
      waiting.close();
    } catch (SQLException | RuntimeException e) {
      waiting.accept("Waiting for the source: " + Failures.explain(e));
      Sql.abort(connection);
      connection = null;
    }
  }

  /** The thread ends the session, as it may be opening one just now. */
  @Override
  public void close() {
    thread.execute(() -> IOUtils.closeQuietly(connection));
    thread.shutdown();
  }
}
