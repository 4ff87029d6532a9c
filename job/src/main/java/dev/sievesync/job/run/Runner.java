package dev.sievesync.job.run;

import static java.util.Objects.requireNonNull;

import dev.sievesync.job.config.JobSpec;
import dev.sievesync.job.engine.DestinationDatabase;
import dev.sievesync.job.ledger.JobLock;
import dev.sievesync.job.ledger.LedgerEntry;
import dev.sievesync.job.ledger.Phase;
import dev.sievesync.job.plan.Flow;
import dev.sievesync.job.plan.Plan;
import dev.sievesync.job.plan.Planner;
import dev.sievesync.udf.problem.Problems;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Validates a job, sets it up and runs it on an embedded Flink until it ends or is asked to. */
public final class Runner {
  private static final Duration TICK = Duration.ofMillis(100);
  private static final Duration LOCK_INTERVAL = Duration.ofSeconds(5);
  private static final Duration STOP_PATIENCE = Duration.ofSeconds(10);
  private static final Logger LOG = LoggerFactory.getLogger(Runner.class);

  /** When a job that follows the log ends by itself. */
  public enum Until {
    STOPPED,
    CAUGHT_UP
  }

  /** How a run ended. */
  public enum Outcome {
    CAUGHT_UP,
    COPIED,
    ALREADY_COPIED,
    STOPPED
  }

  /** Is told what happens, on the thread that runs the job. */
  public interface Observer {
    Observer SILENT = new Observer() {};

    default void notice(String message) {}

    default void starting(Plan plan) {}

    default void progress(Status status) {}
  }

  private final JobSpec job;
  private final Until until;
  private final Observer observer;
  private final List<JobLock> locks = new ArrayList<>();
  private volatile boolean stopAsked;
  private volatile boolean flinkStarted;

  public Runner(JobSpec job, Until until, Observer observer) {
    this.job = job;
    this.until = until;
    this.observer = observer;
  }

  /** The checks of {@code validate}: all problems at once, or the plan. */
  public static Plan validate(JobSpec job) {
    Problems problems = new Problems();
    problems.check(() -> EmbeddedFlink.check(job));
    Optional<Plan> plan = problems.attempt(() -> Planner.plan(job));
    problems.throwIfAny();
    return plan.orElseThrow();
  }

  /**
   * Any thread may call it. Returns false if the job is still being set up, and so cannot answer.
   */
  public boolean stop() {
    stopAsked = true;
    return flinkStarted;
  }

  public Outcome run() throws Exception {
    try {
      Plan plan = lock(validate(job));
      if (!plan.ledger().isEmpty()
          && plan.ledger().values().stream().allMatch(entry -> entry.phase() == Phase.DONE)) {
        return Outcome.ALREADY_COPIED;
      }
      observer.starting(plan);
      Map<String, LedgerEntry> ledger = Setup.prepare(plan, observer::notice);
      flinkStarted = true;
      Optional<Outcome> outcome = Optional.empty();
      while (outcome.isEmpty()) {
        try (EmbeddedFlink flink = new EmbeddedFlink(plan, ledger)) {
          outcome = watch(flink, plan.flows().size());
          observer.progress(flink.status());
        }
      }
      if (outcome.get() == Outcome.COPIED) {
        markDone(plan, ledger);
      }
      return outcome.get();
    } finally {
      locks.forEach(JobLock::close);
    }
  }

  /** Plans again if another run moved the job on before this one had the lock. */
  private Plan lock(Plan plan) throws SQLException, InterruptedException {
    Map<String, LedgerEntry> ledger = new HashMap<>();
    for (List<Flow> flows : plan.flowsByDestination()) {
      DestinationDatabase destination = flows.get(0).destination();
      if (!destination.catalogExists()) {
        destination.createCatalog();
      }
      locks.add(new JobLock(destination, job.name()));
      try (Connection connection = destination.connect()) {
        ledger.putAll(flows.get(0).ledger(connection).read());
      }
    }
    return ledger.equals(plan.ledger()) ? plan : validate(job);
  }

  /** Empty if the job has to be started again. */
  private Optional<Outcome> watch(EmbeddedFlink flink, int flows) throws Exception {
    Instant nextLockCheck = Instant.now().plus(LOCK_INTERVAL);
    Instant giveUp = Instant.MAX;
    CompletableFuture<String> stopping = null;
    Status atStop = null;
    EmbeddedFlink.JobState state;
    while ((state = flink.await(TICK)) == EmbeddedFlink.JobState.RUNNING) {
      long restarts = flink.status().restarts();
      Status status = flink.status();
      observer.progress(status);
      if (stopAsked && giveUp.equals(Instant.MAX)) {
        giveUp = Instant.now().plus(STOP_PATIENCE);
      }
      // Leaving without a savepoint loses nothing: the next run resumes from the last checkpoint.
      if (Instant.now().isAfter(giveUp) || (stopAsked && !job.mode().follows())) {
        return Optional.of(Outcome.STOPPED);
      }
      boolean caughtUp =
          until == Until.CAUGHT_UP
              && status.flowsCaughtUp() == flows
              && status.restarts() == restarts;
      if ((stopAsked || caughtUp) && (stopping == null || stopping.isCompletedExceptionally())) {
        atStop = caughtUp ? status : null;
        stopping = flink.stopWithSavepoint();
      }
      if (Instant.now().isAfter(nextLockCheck)) {
        keepLocks();
        nextLockCheck = Instant.now().plus(LOCK_INTERVAL);
      }
    }
    if (!job.mode().follows()) {
      return Optional.of(Outcome.COPIED);
    }
    // After a restart, the savepoint may lie before the place that had caught up.
    if (state == EmbeddedFlink.JobState.FINISHED
        && atStop != null
        && atStop.restarts() == flink.status().restarts()) {
      return Optional.of(Outcome.CAUGHT_UP);
    }
    return stopAsked ? Optional.of(Outcome.STOPPED) : Optional.empty();
  }

  private void keepLocks() throws InterruptedException {
    for (JobLock lock : locks) {
      try {
        lock.keep();
      } catch (SQLException e) {
        LOG.warn("The job's lock cannot be taken again while the destination is out of reach", e);
      }
    }
  }

  private static void markDone(Plan plan, Map<String, LedgerEntry> ledger) throws SQLException {
    for (Flow flow : plan.flows()) {
      try (Connection connection = flow.destination().connect()) {
        flow.ledger(connection).advance(requireNonNull(ledger.get(flow.name())), Phase.DONE);
      }
    }
  }
}
