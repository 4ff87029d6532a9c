package dev.sievesync.job.relational.flink.log;

import static java.util.Objects.requireNonNull;

import dev.sievesync.job.engine.jdbc.Errands;
import dev.sievesync.job.engine.source.LogPosition;
import dev.sievesync.job.relational.ledger.Lag;
import dev.sievesync.job.relational.ledger.Ledger;
import dev.sievesync.job.relational.ledger.Reporter;
import dev.sievesync.job.relational.ledger.Reports;
import dev.sievesync.job.relational.ledger.RouteState;
import dev.sievesync.job.relational.ledger.Waits;
import dev.sievesync.job.relational.plan.Assignment;
import dev.sievesync.job.relational.plan.Flow;
import dev.sievesync.udf.function.MetricNames;
import dev.sievesync.udf.objects.Route;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.flink.metrics.Counter;
import org.apache.flink.metrics.groups.SourceReaderMetricGroup;
import org.apache.flink.util.IOUtils;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A log reader's metrics and reports. They outlast its plans, as Flink takes a metric only once.
 */
final class LogGauges implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(LogGauges.class);

  private record Following(Assignment plan, AppliedPosition applied, LogProbe probe) {}

  private final SourceReaderMetricGroup metrics;
  private final Counter changesRead;
  private final long started = System.currentTimeMillis();
  private final LagMeter lag = new LagMeter(System::currentTimeMillis);
  private final UnreadChanges unread = new UnreadChanges();
  private final Set<String> tables = new HashSet<>();
  private volatile @Nullable Following following;
  private volatile LogPosition position = LogPosition.NONE;
  private volatile LogPosition passed = LogPosition.NONE;
  private volatile boolean copying = true;
  private volatile boolean caughtUp;

  /** The routes that do not follow the log yet, each with the time since which it is behind. */
  private volatile Map<String, Long> unsteady = Map.of();

  private @Nullable Reporter reporter;
  private boolean resumed;

  LogGauges(SourceReaderMetricGroup metrics) {
    this.metrics = metrics;
    // Flink's own counter, so that it has the unit of pendingRecords.
    this.changesRead =
        metrics.counter(MetricNames.CHANGES, metrics.getIOMetricGroup().getNumRecordsInCounter());
  }

  void follow(Assignment plan, LogPosition from, Waits waits) {
    Flow flow = plan.flow();
    position = from;
    lag.follow(from);
    Following before = following;
    following =
        new Following(
            plan,
            new AppliedPosition(),
            before != null
                ? before.probe()
                : new LogProbe(
                    flow, lag, () -> position, waits.step(Reports.WHOLE_FLOW, LOG::debug)));
    if (reporter == null) {
      metrics.gauge(MetricNames.COPYING, () -> copying ? 1 : 0);
      metrics.gauge(MetricNames.CAUGHT_UP, () -> caughtUp ? 1 : 0);
      metrics.gauge(MetricNames.LAG_MILLIS, this::worstLagMillis);
      metrics.gauge(
          MetricNames.RETAINED_LOG_BYTES,
          () -> requireNonNull(following).probe().retainedBytes().orElse(0L));
      metrics.gauge(MetricNames.POSITION, () -> position.ordinal());
      metrics.setPendingRecordsGauge(
          () -> {
            LogProbe probe = requireNonNull(following).probe();
            return unread.estimate(probe.end(), probe.retainedBytes().orElse(0L));
          });
      reporter = flow.reporter(Reporter.Kind.LOG, "", this::figures);
      passed = from;
      reporter.reportPassed(() -> passed);
      reporter.reportSoon();
    }
    flow.routes().stream()
        .map(Route::id)
        .filter(tables::add)
        .forEach(
            id ->
                metrics
                    .addGroup(MetricNames.TABLE, id)
                    .gauge(MetricNames.TABLE_LAG_MILLIS, () -> lagMillis(id)));
  }

  void goal(boolean known, boolean reached) {
    copying = !known;
    caughtUp = reached;
    if (known) {
      unsteady = Map.of();
    }
  }

  void changeRead() {
    changesRead.inc();
  }

  LagMeter lag() {
    return lag;
  }

  void emitted(LogPosition upTo, long bytes) {
    position = upTo;
    unread.readUpTo(upTo, changesRead.getCount());
    requireNonNull(following).applied().read(upTo, bytes);
  }

  void checkpointed(LogPosition upTo, long bytes) {
    passed = upTo;
    requireNonNull(following).applied().checkpointed(upTo, bytes);
  }

  private long lagMillis(String route) {
    long now = System.currentTimeMillis();
    return Math.max(lag.lag().millis(route, now), now - unsteady.getOrDefault(route, now));
  }

  private long worstLagMillis() {
    long now = System.currentTimeMillis();
    return Math.max(
        lag.lag().worstMillis(now), now - unsteady.values().stream().reduce(now, Math::min));
  }

  /** Runs on the reporter's thread. A failure leaves the last report as it is. */
  private Map<String, Map<String, Long>> figures() {
    Following now = requireNonNull(following);
    if (!resumed || copying || !unsteady.isEmpty()) {
      readLedger(now.plan());
    }
    Map<String, Long> flow = new HashMap<>();
    flow.put(MetricNames.APPLIED_UP_TO, now.applied().ordinal());
    now.probe().retainedBytes().ifPresent(bytes -> flow.put(MetricNames.RETAINED_LOG_BYTES, bytes));
    // The time has the report written even if the reader is stuck, which shows that it is alive.
    flow.put(MetricNames.REPORTED_MILLIS, System.currentTimeMillis());
    return Reporter.sum(List.of(lag.lag().figures(), Map.of(Reports.WHOLE_FLOW, flow)));
  }

  private void readLedger(Assignment plan) {
    try {
      Errands.run(plan.flow().destination(), connection -> readLedger(plan, connection));
    } catch (SQLException e) {
      throw new IllegalStateException(e);
    }
  }

  private void readLedger(Assignment plan, Connection connection) throws SQLException {
    Ledger ledger = plan.flow().ledger(connection);
    if (!resumed) {
      Reports.ofLog(ledger.reports().read(plan.flow().name())).map(Lag::of).ifPresent(lag::resume);
      resumed = true;
    }
    Map<String, Long> behind = new HashMap<>();
    Map<String, RouteState> states = ledger.states(plan.entry()).unsteady();
    ledger
        .parked(plan.entry())
        .deferredSince(states.values())
        .ifPresent(since -> plan.flow().routes().forEach(route -> behind.put(route.id(), since)));
    states.forEach((route, state) -> behind.merge(route, state.behindSinceOr(started), Math::min));
    unsteady = behind;
  }

  @Override
  public void close() {
    Optional.ofNullable(following).ifPresent(last -> last.probe().close());
    IOUtils.closeQuietly(reporter);
  }
}
