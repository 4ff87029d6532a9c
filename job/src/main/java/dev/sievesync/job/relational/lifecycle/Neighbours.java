package dev.sievesync.job.relational.lifecycle;

import dev.sievesync.job.engine.destination.DestinationDatabase;
import dev.sievesync.job.engine.destination.TableDesigner;
import dev.sievesync.job.engine.destination.TransactionlessDatabase;
import dev.sievesync.job.relational.ledger.JobLock;
import dev.sievesync.job.relational.ledger.Links;
import dev.sievesync.job.relational.ledger.OtherWriter;
import dev.sievesync.job.relational.plan.Flow;
import dev.sievesync.job.relational.plan.Target;
import dev.sievesync.job.relational.survey.Cycles;
import dev.sievesync.udf.problem.BadInputException;
import dev.sievesync.udf.problem.PlanOutdatedException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Collectors;

/** Keeps one flow and the other jobs at its servers aware of each other. */
record Neighbours(Flow flow) {
  private static final long POLL_MILLIS = 250;

  /** No job has this name, since it has a space. */
  private static final String JOINING_LOCK = "new tables";

  /** Writes the flow's links for the first time in a run. */
  void announce(Connection toSource, Connection toDestination) throws SQLException {
    Links.prepare(flow.destination(), toDestination, flow.job());
    refresh(toSource, toDestination);
  }

  /** Brings the flow's links up to date, or calls for a new plan if its own no longer holds. */
  void refresh(Connection toSource, Connection toDestination) throws SQLException {
    DestinationDatabase destination = flow.destination();
    TableDesigner designer = destination.designer(toDestination);
    OtherWriter.Survey writers =
        new OtherWriter.Survey(destination, toDestination, designer, flow.job());
    for (Target target : flow.targets().values()) {
      if (!claiming(writers.into(target.name())).equals(claiming(target.others()))) {
        throw new PlanOutdatedException(
            target.name() + ": the jobs that write to this table have changed");
      }
    }
    List<Links.Feed> feeds = List.of();
    if (Cycles.arePossible(flow)) {
      Cycles cycles = new Cycles(flow, toSource);
      if (!cycles.find(toDestination).isEmpty()) {
        throw new PlanOutdatedException("The job's changes would come back to their source");
      }
      feeds = cycles.feeds(designer);
    }
    new Links(feeds, jobsInto(List.copyOf(flow.targets().values())))
        .write(destination, toDestination, flow.job(), flow.name());
  }

  private static Map<String, Boolean> claiming(List<OtherWriter> writers) {
    return writers.stream().collect(Collectors.toMap(OtherWriter::job, OtherWriter::tracksOwners));
  }

  private static List<String> jobsInto(List<Target> targets) {
    return targets.stream()
        .flatMap(target -> target.others().stream())
        .map(OtherWriter::job)
        .distinct()
        .sorted()
        .toList();
  }

  /**
   * Lets one job at a time take tables at a destination, so that of two that were planned at once
   * the second sees the first.
   */
  static Optional<JobLock> lockJoining(DestinationDatabase destination, Consumer<String> notices)
      throws SQLException, InterruptedException {
    if (destination instanceof TransactionlessDatabase) {
      return Optional.empty();
    }
    for (boolean told = false; ; told = true) {
      try {
        return Optional.of(new JobLock(destination, JOINING_LOCK));
      } catch (BadInputException taken) {
        if (!told) {
          notices.accept("Waiting for another job to make its tables at the destination.");
        }
      }
    }
  }

  /** A running job that has not yet heard of this one could delete the rows that it brings. */
  void awaitNoticed(Connection toDestination, List<Target> joined, Consumer<String> notices)
      throws SQLException, InterruptedException {
    TableDesigner designer = flow.destination().designer(toDestination);
    for (String other : jobsInto(joined)) {
      for (boolean told = false;
          !hasNoticed(toDestination, other, designer) && JobLock.isHeld(flow.destination(), other);
          told = true) {
        if (!told) {
          notices.accept(
              "Waiting for the job %s to notice that it shares a table now. If it is of release 0.1.0, stop it."
                  .formatted(other));
        }
        Thread.sleep(POLL_MILLIS);
      }
    }
  }

  private boolean hasNoticed(Connection toDestination, String other, TableDesigner designer)
      throws SQLException {
    return Links.readAll(flow.destination(), toDestination).getOrDefault(other, List.of()).stream()
        .anyMatch(links -> links.sharesWith().contains(designer.foldTableName(flow.job())));
  }
}
