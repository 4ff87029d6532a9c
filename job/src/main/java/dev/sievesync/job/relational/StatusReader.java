package dev.sievesync.job.relational;

import static java.util.Objects.requireNonNullElse;

import dev.sievesync.job.config.JobSpec;
import dev.sievesync.job.engine.destination.DestinationDatabase;
import dev.sievesync.job.relational.ledger.HeldTable;
import dev.sievesync.job.relational.ledger.JobLock;
import dev.sievesync.job.relational.ledger.KnownTables;
import dev.sievesync.job.relational.ledger.KnownTablesStore;
import dev.sievesync.job.relational.ledger.Ledger;
import dev.sievesync.job.relational.ledger.LedgerEntry;
import dev.sievesync.job.relational.ledger.Phase;
import dev.sievesync.job.relational.ledger.Reporter;
import dev.sievesync.job.relational.ledger.Reports;
import dev.sievesync.job.relational.ledger.RouteRecord;
import dev.sievesync.job.relational.plan.JobServers;
import dev.sievesync.job.runtime.report.JobStatus;
import dev.sievesync.udf.function.MetricNames;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Reads a job's status from its destination, and needs neither the job's process nor its source.
 */
final class StatusReader {
  private final List<JobStatus.Table> tables = new ArrayList<>();
  private final List<Phase> phases = new ArrayList<>();
  private Optional<KnownTables> known = Optional.empty();
  private boolean running;
  private @Nullable Long copySecondsLeft;
  private @Nullable Long bytesBehind;

  private StatusReader() {}

  static JobStatus read(JobSpec job) {
    JobServers servers = JobServers.of(job);
    StatusReader reader = new StatusReader();
    try {
      for (String catalog : servers.destinationCatalogs()) {
        DestinationDatabase destination = servers.destination(catalog);
        if (destination.catalogExists()) {
          reader.read(destination, job.name());
        }
      }
    } catch (SQLException e) {
      throw JobServers.failure(job.destination(), e);
    }
    reader.known.ifPresent(known -> known.held().forEach(reader::add));
    return new JobStatus(
        job.name(), reader.state(), reader.copySecondsLeft, reader.bytesBehind, reader.tables);
  }

  private JobStatus.State state() {
    if (running) {
      return JobStatus.State.RUNNING;
    }
    return phases.isEmpty()
        ? JobStatus.State.NOT_STARTED
        : phases.stream().allMatch(Phase.DONE::equals)
            ? JobStatus.State.DONE
            : JobStatus.State.STOPPED;
  }

  private void read(DestinationDatabase destination, String job) throws SQLException {
    running |= JobLock.isHeld(destination, job);
    try (Connection connection = destination.connect()) {
      Ledger ledger = new Ledger(destination, connection, job);
      for (LedgerEntry entry : new TreeMap<>(ledger.read()).values()) {
        phases.add(entry.phase());
        add(entry, current(ledger.reports().read(entry.flow())));
      }
      if (known.isEmpty()) {
        known = new KnownTablesStore(destination, connection, job).read();
      }
    }
  }

  /**
   * A filter's name ends in the parallelism, and those of an earlier one have handed their counts
   * on.
   */
  private static Map<String, Map<String, Long>> current(List<Reports.Report> reports) {
    Predicate<Reports.Report> isFilter =
        report -> report.reporter().startsWith(Reporter.Kind.FILTER.name());
    String parallelism =
        reports.stream()
            .filter(isFilter)
            .max(Comparator.comparingLong(Reports.Report::millis))
            .map(report -> report.reporter().replaceFirst(".*/", "/"))
            .orElse("");
    return Reporter.sum(
        reports.stream()
            .filter(report -> !isFilter.test(report) || report.reporter().endsWith(parallelism))
            .map(Reports.Report::figures)
            .toList());
  }

  private void add(LedgerEntry entry, Map<String, Map<String, Long>> figures) {
    Map<String, Long> flow = figures.getOrDefault(Reports.WHOLE_FLOW, Map.of());
    boolean following = running && entry.phase() == Phase.FOLLOWING;
    if (running
        && entry.phase() == Phase.COPYING
        && flow.containsKey(MetricNames.COPY_SECONDS_LEFT)) {
      copySecondsLeft =
          Math.max(
              requireNonNullElse(copySecondsLeft, 0L), flow.get(MetricNames.COPY_SECONDS_LEFT));
    }
    if (following && flow.containsKey(MetricNames.RETAINED_LOG_BYTES)) {
      bytesBehind = requireNonNullElse(bytesBehind, 0L) + flow.get(MetricNames.RETAINED_LOG_BYTES);
    }
    entry
        .routes()
        .forEach(
            (id, route) -> {
              Map<String, Long> own = figures.getOrDefault(id, Map.of());
              tables.add(
                  new JobStatus.Table(
                      route.outline().source().id(),
                      route.outline().target(),
                      phase(entry, route),
                      own.getOrDefault(MetricNames.COPIED, 0L),
                      own.getOrDefault(MetricNames.PASSED, 0L),
                      own.getOrDefault(MetricNames.FILTERED, 0L),
                      own.getOrDefault(MetricNames.WRITTEN, 0L),
                      following && !route.retired() ? flow.get(MetricNames.LAG_MILLIS) : null));
            });
  }

  /** It takes the place of the route that the table had, if it had one. */
  private void add(HeldTable held) {
    tables.removeIf(table -> table.source().equals(held.source().id()));
    tables.add(
        JobStatus.Table.held(held.source().id(), held.target().id(), held.reason(), held.remedy()));
  }

  private static JobStatus.Phase phase(LedgerEntry entry, RouteRecord route) {
    if (!route.stale().isEmpty()) {
      return route.retired() ? JobStatus.Phase.REMOVED : JobStatus.Phase.TO_BE_COPIED_AGAIN;
    }
    if (entry.isCopying(route)) {
      return JobStatus.Phase.COPYING;
    }
    if (entry.phase() == Phase.INDEXING && entry.copies(route)) {
      return JobStatus.Phase.INDEXING;
    }
    return entry.phase() == Phase.DONE ? JobStatus.Phase.DONE : JobStatus.Phase.FOLLOWING;
  }
}
