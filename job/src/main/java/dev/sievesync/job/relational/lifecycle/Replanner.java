package dev.sievesync.job.relational.lifecycle;

import dev.sievesync.job.engine.jdbc.Failures;
import dev.sievesync.job.relational.ledger.Waits;
import dev.sievesync.job.relational.plan.Assignment;
import dev.sievesync.job.relational.plan.Flow;
import dev.sievesync.job.relational.plan.Plan;
import dev.sievesync.job.runtime.Backoff;
import dev.sievesync.udf.problem.BadInputException;
import dev.sievesync.udf.problem.CannotContinueException;
import dev.sievesync.udf.problem.PlanOutdatedException;
import dev.sievesync.udf.row.TableName;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Sets a job up, and whenever its plan is outdated makes and sets up another. */
final class Replanner {
  private static final Logger LOG = LoggerFactory.getLogger(Replanner.class);

  private static final long RETRY_MILLIS = 500;
  private static final Duration LONGEST_AWAITED_SET_UP = Duration.ofSeconds(15);

  /**
   * Altering gets this long even while a reader waits for the next plan, so that it makes progress
   * under endless DDL.
   */
  private static final long LEAST_ALTERING_NANOS = TimeUnit.MILLISECONDS.toNanos(300);

  /** In a burst of DDL, so many plans in a row may leave all the altering to the next. */
  private static final int MOST_TIMES_PUT_OFF = 3;

  /**
   * What it shares with the {@link Supervisor}.
   *
   * @param planning takes the notices of each set-up
   * @param check may refuse a later plan, before anything is set up for it
   * @param due has a permit when the ledger is worth a look
   * @param assigned is run when the readers have new assignments
   */
  record Parts(
      JobLocks locks,
      Readers readers,
      Lifecycle lifecycle,
      Consumer<String> notices,
      Waits.Step planning,
      Consumer<Plan> check,
      Semaphore due,
      Runnable assigned) {}

  private final Parts parts;
  private final Readers readers;
  private final WatchRounds rounds;
  private final Restarts restarts = new Restarts();
  private volatile Plan plan;

  private volatile @Nullable Instant settingUpSince;

  /** A set-up whose slow part is still to do. */
  private @Nullable Setup unfinished;

  private int timesPutOff;

  Replanner(Plan plan, Parts parts) {
    this.plan = plan;
    this.parts = parts;
    this.readers = parts.readers();
    this.rounds = new WatchRounds(readers, parts.due());
  }

  /** The last one that was set up, or else the first. */
  Plan plan() {
    return plan;
  }

  /** If some tables can go on as they are, it leaves the rest of the set-up to {@link #run}. */
  void begin(Setup setup) throws SQLException, InterruptedException {
    setup.suspend();
    if (!plan.job().mode().follows()
        || setup.kept().stream().allMatch(flow -> flow.routes().isEmpty())) {
      complete(setup);
      return;
    }
    // With nothing to copy or alter, the rest takes about as long as Flink needs to deploy the
    // readers. They wait for it, since it announces the job to others that share its tables.
    if (setup.isDue() || setup.followsDdl()) {
      assign(setup, setup.kept());
    }
    unfinished = setup;
  }

  private void complete(Setup setup) throws SQLException, InterruptedException {
    settingUpSince = Instant.now();
    try {
      setUp(setup);
    } finally {
      settingUpSince = null;
    }
  }

  /**
   * Lets halted readers go on if a set-up takes too long, as one that rewrites a table can. A
   * reader that has halted at DDL holds up every table, so the table that it halted at is marked
   * stale, to be copied again. It is called on another thread than the set-up's.
   */
  void releaseHalts() throws SQLException {
    Instant since = settingUpSince;
    if (since == null || Instant.now().isBefore(since.plus(LONGEST_AWAITED_SET_UP))) {
      return;
    }
    for (Assignment halted : readers.assignments()) {
      Flow flow = halted.flow();
      Optional<TableName> table = readers.haltedAt(flow.name());
      if (table.isPresent()
          && flow.routes().stream().allMatch(route -> halted.entry().of(route).copied())) {
        try (Connection connection = flow.destination().connect()) {
          flow.ledger(connection)
              .states(halted.entry())
              .markStale(
                  table.get(),
                  PlanOutdatedException.ALTERED + " while the job was busy with earlier DDL");
        }
        readers.resume(halted);
      }
    }
  }

  private void setUp(Setup setup) throws SQLException, InterruptedException {
    alter(setup);
    parts.lifecycle().release(setup.plan(), setup.tablesToCopy());
    setup.prepare();
    parts.planning().close();
    Wrapup.recordKnownTables(setup.plan());
    readers.retain(setup.plan().flowNames());
    if (!givesWay(setup)) {
      assign(setup, setup.plan().flows());
    }
    rounds.follow(setup);
    plan = setup.plan();
  }

  private void alter(Setup setup) throws SQLException, InterruptedException {
    TableAlterer alterer = setup.alterer();
    if (alterer.routes().isEmpty()) {
      return;
    }
    parts.lifecycle().release(setup.plan(), alterer.tables());
    alterer.run(new AlteringTurn(setup, alterer));
    parts.assigned().run();
  }

  private final class AlteringTurn implements TableAlterer.Turn {
    private final Setup setup;
    private final TableAlterer alterer;
    private long began = System.nanoTime();
    private boolean adopted;

    AlteringTurn(Setup setup, TableAlterer alterer) {
      this.setup = setup;
      this.alterer = alterer;
    }

    @Override
    public boolean awaitAdoption() throws InterruptedException {
      adopted = readers.awaitAdoption(this::isPutOff);
      timesPutOff = adopted ? 0 : timesPutOff + 1;
      began = System.nanoTime();
      return adopted;
    }

    @Override
    public boolean givesWay() {
      return isPutOff()
          || (Replanner.this.givesWay(setup) && System.nanoTime() - began > LEAST_ALTERING_NANOS);
    }

    /**
     * Whether to leave the altering to the next plan, for which a reader is waiting. Not if the new
     * DDL is on one of these same tables: a lineage keeps only its last few upgrades, and parked
     * changes would fall behind them.
     */
    private boolean isPutOff() {
      return !adopted
          && timesPutOff < MOST_TIMES_PUT_OFF
          && Replanner.this.givesWay(setup)
          && readers.haltedAt().filter(alterer::reads).isEmpty();
    }
  }

  /** Whether a reader has all that this set-up would give it, and waits for the next plan. */
  private boolean givesWay(Setup setup) {
    return readers.haltedAt().isPresent() && !setup.isDue();
  }

  private void assign(Setup setup, List<Flow> flows) {
    flows.forEach(flow -> readers.assign(flow, setup.entry(flow), setup.plan().flows().size()));
    parts.assigned().run();
  }

  void run(BooleanSupplier closed) throws Exception {
    Backoff backoff = new Backoff(parts.planning());
    boolean outdated = false;
    while (!closed.getAsBoolean()) {
      Setup setup = unfinished;
      unfinished = null;
      try {
        if (setup != null || outdated) {
          outdated = true;
          complete(setup == null ? planAgain() : setup);
          outdated = false;
          backoff.reset();
        }
        rounds.look(plan);
      } catch (PlanOutdatedException e) {
        readers.withdrawGoal();
        parts.notices().accept(e.getMessage() + ".");
        outdated = true;
      } catch (SQLException | RuntimeException e) {
        if (!outdated && Failures.mayPass(e)) {
          // The next round tries again, and the operators report a server that stays away.
          LOG.debug("The job could not look at its servers", e);
          Thread.sleep(RETRY_MILLIS);
        } else if (!backoff.waitOut(e)) {
          // The file was in order when the run began, so a problem now is a failure of the run.
          throw e instanceof BadInputException
              ? new CannotContinueException(String.valueOf(e.getMessage()), e)
              : e;
        }
      }
    }
  }

  private Setup planAgain() throws SQLException, InterruptedException {
    boolean halted = readers.haltedAt().isPresent();
    Plan made = SourceGuard.plan(plan.job(), halted, plan.findings(), parts.notices());
    parts.check().accept(made);
    Plan next = parts.locks().acquire(made);
    restarts.count(next, parts.notices());
    next.summary().forEach(parts.notices());
    Setup setup = new Setup(next, Setup.Occasion.RUNNING, parts.planning());
    setup.suspend();
    if (setup.kept().stream().anyMatch(readers::meetsOtherJobs)) {
      // The set-up tells the other jobs that this one's writers look out for their rows.
      assign(setup, setup.kept());
      readers.awaitAdoption(() -> false);
    } else if (setup.followsDdl() || readers.haltedAt().isPresent()) {
      assign(setup, setup.kept());
    }
    return setup;
  }

  /** Whether the readers' goal still stands. If not, it is withdrawn. */
  boolean confirmGoal() throws SQLException {
    return rounds.confirmGoal();
  }
}
