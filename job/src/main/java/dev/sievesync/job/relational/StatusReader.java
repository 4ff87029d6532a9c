package dev.sievesync.job.relational;

import static java.util.Objects.requireNonNullElse;

import dev.sievesync.job.config.JobSpec;
import dev.sievesync.job.engine.destination.DestinationDatabase;
import dev.sievesync.job.relational.ledger.CopyProgress;
import dev.sievesync.job.relational.ledger.HeldTable;
import dev.sievesync.job.relational.ledger.JobLock;
import dev.sievesync.job.relational.ledger.KnownTables;
import dev.sievesync.job.relational.ledger.KnownTablesStore;
import dev.sievesync.job.relational.ledger.Ledger;
import dev.sievesync.job.relational.ledger.LedgerEntry;
import dev.sievesync.job.relational.ledger.Phase;
import dev.sievesync.job.relational.ledger.Reports;
import dev.sievesync.job.relational.ledger.RouteRecord;
import dev.sievesync.job.relational.plan.JobServers;
import dev.sievesync.job.runtime.report.JobStatus;
import dev.sievesync.udf.function.MetricNames;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Reads a job's status from its destination, and needs neither the job's process nor its source.
 */
final class StatusReader {
  private final List<JobStatus.Table> tables = new ArrayList<>();
  private final List<LedgerEntry> entries = new ArrayList<>();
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
    return entries.isEmpty()
        ? JobStatus.State.NOT_STARTED
        : entries.stream().allMatch(LedgerEntry::isDone)
            ? JobStatus.State.DONE
            : JobStatus.State.STOPPED;
  }

  private void read(DestinationDatabase destination, String job) throws SQLException {
    running |= JobLock.isHeld(destination, job);
    try (Connection connection = destination.connect()) {
      Ledger ledger = new Ledger(destination, connection, job);
      boolean hasRanges = ledger.isMigrated();
      for (LedgerEntry entry : new TreeMap<>(ledger.read()).values()) {
        entries.add(entry);
        List<String> copying =
            entry.routes().keySet().stream()
                .filter(id -> hasRanges && entry.of(id).phase() == Phase.COPYING)
                .toList();
        add(entry, ledger.reports().figures(entry.flow()), ledger.progress(entry).totals(copying));
      }
      if (known.isEmpty()) {
        known = new KnownTablesStore(destination, connection, job).read();
      }
    }
  }

  private void add(
      LedgerEntry entry,
      Map<String, Map<String, Long>> figures,
      Map<String, CopyProgress.Total> copies) {
    Map<String, Long> flow = figures.getOrDefault(Reports.WHOLE_FLOW, Map.of());
    boolean following = running && entry.mode().follows();
    if (running && !copies.isEmpty() && flow.containsKey(MetricNames.COPY_SECONDS_LEFT)) {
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
                      phase(route),
                      route.state().rowsCopied()
                          + Optional.ofNullable(copies.get(id))
                              .map(CopyProgress.Total::rows)
                              .orElse(0L),
                      own.getOrDefault(MetricNames.PASSED, 0L),
                      own.getOrDefault(MetricNames.FILTERED, 0L),
                      own.getOrDefault(MetricNames.WRITTEN, 0L),
                      following && route.phase() == Phase.FOLLOWING
                          ? flow.get(MetricNames.LAG_MILLIS)
                          : null));
            });
  }

  /** It takes the place of the route that the table had, if it had one. */
  private void add(HeldTable held) {
    tables.removeIf(table -> table.source().equals(held.source().id()));
    tables.add(
        JobStatus.Table.held(held.source().id(), held.target().id(), held.reason(), held.remedy()));
  }

  private static JobStatus.Phase phase(RouteRecord route) {
    return switch (route.state().isStale() ? Phase.WAITING : route.phase()) {
      case WAITING -> JobStatus.Phase.TO_BE_COPIED_AGAIN;
      case COPYING -> JobStatus.Phase.COPYING;
      case INDEXING -> JobStatus.Phase.INDEXING;
      case MERGING -> JobStatus.Phase.MERGING;
      case FOLLOWING -> JobStatus.Phase.FOLLOWING;
      case DONE -> JobStatus.Phase.DONE;
      case RETIRED -> JobStatus.Phase.REMOVED;
    };
  }
}
