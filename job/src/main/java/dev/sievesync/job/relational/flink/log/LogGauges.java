package dev.sievesync.job.relational.flink.log;

import static java.util.Objects.requireNonNull;

import dev.sievesync.job.engine.source.ChangeLog;
import dev.sievesync.job.engine.source.LogEvent;
import dev.sievesync.job.engine.source.LogPosition;
import dev.sievesync.job.relational.ledger.Reporter;
import dev.sievesync.job.relational.ledger.Reports;
import dev.sievesync.job.relational.plan.Flow;
import dev.sievesync.job.runtime.Handoff;
import dev.sievesync.udf.function.MetricNames;
import dev.sievesync.udf.objects.Route;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import org.apache.flink.metrics.Counter;
import org.apache.flink.metrics.MetricGroup;
import org.apache.flink.util.IOUtils;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A log reader's metrics and reports. They outlast its plans, as Flink takes a metric only once.
 */
final class LogGauges implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(LogGauges.class);
  private static final Duration RETENTION_INTERVAL = Duration.ofSeconds(5);

  private record Following(ChangeLog log, Handoff<?> unread, AppliedPosition applied) {}

  private final MetricGroup metrics;
  private final Counter changesRead;
  private final LagMeter lag = new LagMeter();
  private final Set<String> tables = new HashSet<>();
  private volatile @Nullable Following following;
  private volatile LogPosition position = LogPosition.NONE;
  private volatile boolean copying = true;
  private volatile boolean caughtUp;
  private volatile long retainedBytes;
  private Instant nextRetention = Instant.EPOCH;
  private @Nullable Reporter reporter;

  LogGauges(MetricGroup metrics) {
    this.metrics = metrics;
    this.changesRead = metrics.counter(MetricNames.CHANGES);
  }

  void follow(Flow flow, LogPosition from, Handoff<?> unread) {
    position = from;
    following = new Following(flow.log(), unread, new AppliedPosition());
    if (reporter == null) {
      metrics.gauge(MetricNames.COPYING, () -> copying ? 1 : 0);
      metrics.gauge(MetricNames.CAUGHT_UP, () -> caughtUp ? 1 : 0);
      metrics.gauge(MetricNames.LAG_MILLIS, this::lagMillis);
      metrics.gauge(MetricNames.RETAINED_LOG_BYTES, () -> retainedBytes);
      metrics.gauge(MetricNames.POSITION, () -> position.place());
      reporter = flow.reporter(Reporter.Kind.LOG, "", this::figures);
    }
    flow.routes().stream()
        .map(Route::id)
        .filter(tables::add)
        .forEach(
            id ->
                metrics
                    .addGroup(MetricNames.TABLE, id)
                    .gauge(MetricNames.TABLE_LAG_MILLIS, this::lagMillis));
  }

  void goal(boolean known, boolean reached) {
    copying = !known;
    caughtUp = reached;
  }

  void changeRead() {
    changesRead.inc();
  }

  void reached(LogEvent.Boundary boundary) {
    lag.reached(boundary);
  }

  void emitted(LogPosition upTo, long bytes, LogEvent last) {
    position = upTo;
    requireNonNull(following).applied().read(upTo, bytes);
    if (!(last instanceof LogEvent.Boundary)) {
      lag.pausedInTransaction();
    }
  }

  void checkpointed(LogPosition upTo, long bytes) {
    requireNonNull(following).applied().checkpointed(upTo, bytes);
  }

  private long lagMillis() {
    return lag.millis(requireNonNull(following).unread());
  }

  /** Runs on the reporter's thread. */
  private Map<String, Map<String, Long>> figures() {
    Following now = requireNonNull(following);
    if (Instant.now().isAfter(nextRetention)) {
      nextRetention = Instant.now().plus(RETENTION_INTERVAL);
      try {
        retainedBytes = now.log().retainedBytes(position);
      } catch (SQLException | RuntimeException e) {
        LOG.debug("The log that the source keeps could not be measured", e);
      }
    }
    return Map.of(
        Reports.WHOLE_FLOW,
        Map.of(
            MetricNames.LAG_MILLIS, lagMillis(),
            MetricNames.RETAINED_LOG_BYTES, retainedBytes,
            MetricNames.APPLIED_UP_TO, now.applied().place()));
  }

  @Override
  public void close() {
    IOUtils.closeQuietly(reporter);
  }
}
