package dev.sievesync.job.relational;

import dev.sievesync.job.config.JobSpec;
import dev.sievesync.job.engine.destination.DestinationDatabase;
import dev.sievesync.job.engine.source.SourceDatabase;
import dev.sievesync.job.relational.ledger.Bookkeeping;
import dev.sievesync.job.relational.ledger.JobLock;
import dev.sievesync.job.relational.ledger.Ledger;
import dev.sievesync.job.relational.plan.Ends;
import dev.sievesync.job.relational.plan.JobServers;
import dev.sievesync.job.relational.plan.LogOwner;
import dev.sievesync.job.runtime.JobIdentity;
import dev.sievesync.job.runtime.report.CutoverStage;
import dev.sievesync.udf.problem.BadInputException;
import dev.sievesync.udf.problem.Problems;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Collectors;

/** Removes a job's bookkeeping, and leaves the data. It needs none of the job's tables. */
final class Teardown {
  private Teardown() {}

  static void drop(
      JobSpec job, Consumer<String> removed, Consumer<JobIdentity> check, Runnable whileLocked)
      throws InterruptedException {
    // A finished cut-over has let the logs go, and the source may have been shut down since.
    boolean hasLogs =
        new Problems()
            .attempt(() -> new TableJobs().cutoverStage(job))
            .filter(CutoverStage.DONE::equals)
            .isEmpty();
    JobServers servers = hasLogs ? withFormerFlows(JobServers.of(job)) : JobServers.of(job);
    List<JobLock> locks = new ArrayList<>();
    try {
      List<DestinationDatabase> destinations = servers.existingDestinations();
      List<Ledger.Origin> origins = new ArrayList<>();
      for (DestinationDatabase destination : destinations) {
        locks.add(new JobLock(destination, job.name()));
        try (Connection connection = destination.connect()) {
          origins.addAll(new Ledger(destination, connection, job.name()).origins());
        }
      }
      List<LogOwner> logs = hasLogs ? ownLogs(servers, origins) : List.of();
      check.accept(
          new JobIdentity(
              JobServers.of(job).destinationCatalogs(),
              origins.stream().map(Ledger.Origin::incarnation).collect(Collectors.toSet())));
      dropLogs(job, logs, removed);
      for (DestinationDatabase destination : destinations) {
        try (Connection connection = destination.connect()) {
          if (new Ledger(destination, connection, job.name())
              .drop(destination.designer(connection))) {
            removed.accept("bookkeeping in " + Bookkeeping.flowsTable(job.name()).namespace());
          }
        }
      }
      whileLocked.run();
    } catch (SQLException e) {
      throw JobServers.failure(job.destination(), e);
    } finally {
      locks.forEach(JobLock::close);
    }
  }

  private static JobServers withFormerFlows(JobServers servers) {
    try (Connection connection = servers.sourceServer().connect()) {
      return servers.withFormerFlows(connection);
    } catch (SQLException e) {
      throw JobServers.failure(servers.job().source(), e);
    }
  }

  /**
   * Leaves out the logs of other jobs of this name. If there is such a log and this destination has
   * no ledger, it refuses: the file names the wrong destination or the wrong job.
   */
  private static List<LogOwner> ownLogs(JobServers servers, List<Ledger.Origin> origins) {
    JobSpec job = servers.job();
    SourceDatabase server = servers.sourceServer();
    List<LogOwner> own = new ArrayList<>();
    try (Connection connection = server.connect()) {
      for (Ends ends : servers.ends(server.catalog(connection).catalogs())) {
        LogOwner owner =
            new LogOwner(
                ends.flow(job.name()),
                servers.source(ends.source()),
                servers.destination(ends.destination()));
        if (!isAnothers(owner, origins)) {
          own.add(owner);
        } else if (origins.isEmpty()) {
          throw new BadInputException(owner.refusal());
        }
      }
    } catch (SQLException e) {
      throw JobServers.failure(job.source(), e);
    }
    return own;
  }

  private static boolean isAnothers(LogOwner owner, List<Ledger.Origin> origins)
      throws SQLException {
    try (Connection toSource = owner.source().connect()) {
      return owner.isAnothers(
          toSource,
          origins.stream()
              .filter(origin -> origin.hasLog() && origin.flow().equals(owner.log()))
              .map(Ledger.Origin::incarnation)
              .findFirst());
    }
  }

  private static void dropLogs(JobSpec job, List<LogOwner> logs, Consumer<String> removed)
      throws InterruptedException {
    try {
      for (LogOwner owner : logs) {
        owner.source().changeLog(owner.log(), List.of()).drop().forEach(removed);
      }
    } catch (SQLException e) {
      throw JobServers.failure(job.source(), e);
    }
  }
}
