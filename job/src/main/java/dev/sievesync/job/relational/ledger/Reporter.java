package dev.sievesync.job.relational.ledger;

import dev.sievesync.job.engine.destination.DestinationDatabase;
import dev.sievesync.job.engine.jdbc.Errands;
import dev.sievesync.job.engine.source.LogPosition;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.apache.flink.util.concurrent.ExecutorThreadFactory;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Writes one operator's figures to the {@link Reports} when they have changed, off the operator's
 * thread.
 */
public final class Reporter implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Reporter.class);
  private static final long INTERVAL_MILLIS = 2_000;
  private static final long LAST_REPORT_MILLIS = 2_000;

  /** Which figures a reporter has. Each kind's name starts its reporters' names. */
  public enum Kind {
    /** How far the copy is. */
    COPY,
    /** How far the log is. */
    LOG,
    /**
     * Counts since the job's first run, of some lanes. They move with their lanes when it is
     * rescaled.
     */
    FILTER,
    /** Counts since the operator started, which are added to what its predecessor reported. */
    SINK,
    /** What {@link Waits} reports. */
    WAITS
  }

  private final DestinationDatabase destination;
  private final String job;
  private final String flow;
  private final Kind kind;
  private final String name;
  private final Supplier<Map<String, Map<String, Long>>> figures;
  private final ScheduledExecutorService thread =
      Executors.newSingleThreadScheduledExecutor(new ExecutorThreadFactory("sievesync-report"));
  private volatile Supplier<@Nullable LogPosition> passed = () -> null;
  private @Nullable Map<String, Map<String, Long>> inherited;
  private @Nullable Map<String, Map<String, Long>> reported;

  /** {@code figures} is called on another thread. */
  @SuppressWarnings("FutureReturnValueIgnored") // The task keeps its own failures.
  public Reporter(
      DestinationDatabase destination,
      String job,
      String flow,
      Kind kind,
      String instance,
      Supplier<Map<String, Map<String, Long>>> figures) {
    this.destination = destination;
    this.job = job;
    this.flow = flow;
    this.kind = kind;
    this.name = kind + " " + instance;
    this.figures = figures;
    thread.scheduleWithFixedDelay(
        this::report, INTERVAL_MILLIS, INTERVAL_MILLIS, TimeUnit.MILLISECONDS);
  }

  /** Has each report carry a position. */
  public void reportPassed(Supplier<@Nullable LogPosition> position) {
    passed = position;
  }

  /** Reports without waiting for the next turn. */
  public void reportSoon() {
    thread.execute(this::report);
  }

  private void report() {
    try {
      Map<String, Map<String, Long>> now = figures.get();
      if (!now.equals(reported)) {
        Errands.run(destination, connection -> write(now, connection));
      }
    } catch (SQLException | RuntimeException e) {
      LOG.debug("The figures for status are not up to date", e);
    }
  }

  private void write(Map<String, Map<String, Long>> now, Connection connection)
      throws SQLException {
    Reports reports = new Ledger(destination, connection, job).reports();
    if (inherited == null) {
      inherited =
          kind != Kind.SINK
              ? Map.of()
              : reports.read(flow).stream()
                  .filter(report -> report.reporter().equals(name))
                  .findFirst()
                  .map(Reports.Report::figures)
                  .orElse(Map.of());
    }
    reports.write(
        flow,
        new Reports.Report(
            name, System.currentTimeMillis(), sum(List.of(inherited, now)), passed.get()));
    reported = now;
  }

  public static Map<String, Map<String, Long>> sum(List<Map<String, Map<String, Long>>> parts) {
    Map<String, Map<String, Long>> sum = new TreeMap<>();
    parts.forEach(
        part ->
            part.forEach(
                (route, own) ->
                    own.forEach(
                        (figure, value) ->
                            sum.computeIfAbsent(route, unused -> new TreeMap<>())
                                .merge(figure, value, Long::sum))));
    return sum;
  }

  /** Reports once more, if that is quick. Several threads may call it. */
  @Override
  public synchronized void close() {
    if (thread.isShutdown()) {
      return;
    }
    thread.execute(this::report);
    thread.shutdown();
    try {
      thread.awaitTermination(LAST_REPORT_MILLIS, TimeUnit.MILLISECONDS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }
}
