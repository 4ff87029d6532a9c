package dev.sievesync.job.relational.lifecycle;

import static java.util.Objects.requireNonNull;

import dev.sievesync.job.engine.jdbc.Failures;
import dev.sievesync.job.relational.ledger.Reports;
import dev.sievesync.job.relational.ledger.Waits;
import dev.sievesync.job.relational.plan.Plan;
import dev.sievesync.job.support.Polling;
import dev.sievesync.udf.problem.BadInputException;
import dev.sievesync.udf.problem.CannotContinueException;
import java.sql.SQLException;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.apache.flink.util.IOUtils;
import org.apache.flink.util.function.RunnableWithException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Runs beside the JobManager, embedded and on a cluster alike. It holds the job's lock, drives the
 * {@link Lifecycle}, and has the {@link Replanner} plan the job again when a table calls for that.
 * The operators go on under the old plan meanwhile, and take the new one from the stream.
 */
public final class Supervisor implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Supervisor.class);

  private static final long CLOSE_MILLIS = 5_000;
  private static final long BUSY_MILLIS = 50;
  private static final long STEADY_MILLIS = 500;

  private final JobLocks locks;
  private final Consumer<String> notices;
  private final Waits waits;

  /** Takes the notices of the set-up, and of each later one. */
  private final Waits.Step planning;

  private final Semaphore due = new Semaphore(0);
  private final Semaphore assigned = new Semaphore(0);
  private final Readers readers;
  private final Lifecycle lifecycle;
  private final List<Thread> threads = new CopyOnWriteArrayList<>();
  private final Replanner replanner;
  private volatile @Nullable SourceGuard guard;

  private volatile boolean closed;
  private volatile boolean cutOver;

  private Supervisor(JobLocks locks, Plan plan, Consumer<String> notices, Consumer<Plan> check) {

    this.locks = locks;

    this.notices = notices;
    this.waits = plan.flows().get(0).waits("supervisor");
    this.planning = waits.step(Reports.WHOLE_FLOW, notices);
    this.readers = new Readers(due::release, notices, waits.step(Reports.WHOLE_FLOW, LOG::debug));
    this.lifecycle = new Lifecycle(notices, waits, readers::fail);
    this.replanner =
        new Replanner(
            plan,
            new Replanner.Parts(
                locks, readers, lifecycle, notices, planning, check, due, assigned::release));
  }

  /**
   * Refuses a job that another process is running.
   *
   * @param notices called on any thread
   * @param check may refuse a later plan, before anything is set up for it
   */
  public static Supervisor lock(Plan plan, Consumer<String> notices, Consumer<Plan> check)
      throws SQLException, InterruptedException {
    JobLocks locks = new JobLocks();
    try {
      return new Supervisor(locks, locks.acquire(plan), notices, check);
    } catch (SQLException | InterruptedException | RuntimeException e) {
      locks.close();
      throw e;
    }
  }

  /** The last one that was set up, or else the first. */
  public Plan plan() {
    return replanner.plan();
  }

  public Readers readers() {
    return readers;
  }

  /** Whether the job only copies, and had finished that when it was locked. */
  public boolean isDone() {
    return plan().history().differences().isFinished(plan().flows());
  }

  /**
   * Sets the job up, and returns its incarnation. If some tables can go on as they are, it returns
   * early, and the set-up ends in the background.
   */
  public String start() throws SQLException, InterruptedException {
    guard = new SourceGuard(this::plan, notices);
    Setup setup = new Setup(plan(), Setup.Occasion.START, planning);
    if (isDone()) {
      // The destination may be in use by now.
      readers.dismiss();
      return setup.incarnation();
    }
    replanner.begin(setup);
    spawn("sievesync-plan", () -> replanner.run(() -> closed));
    spawn("sievesync-lifecycle", this::driveLifecycle);
    return setup.incarnation();
  }

  private void driveLifecycle() throws InterruptedException {
    long lastPause = BUSY_MILLIS;
    while (!closed) {
      locks.keep();
      requireNonNull(guard).check();
      long pause = STEADY_MILLIS;
      long began = System.nanoTime();
      try {
        replanner.releaseHalts();
        Lifecycle.Finding finding = lifecycle.step(readers.assignments());
        if (finding == Lifecycle.Finding.ENDED) {
          end();
          return;
        }
        if (finding == Lifecycle.Finding.STALE
            || (finding == Lifecycle.Finding.STEADY && readers.needGoal())) {
          due.release();
        }
        if (finding != Lifecycle.Finding.STEADY) {
          // The pause grows with a step's cost, but only after two slow steps in a row, since one
          // that ends a copy is slow just once.
          long paced = Polling.pauseAfter(began, BUSY_MILLIS);
          pause = Math.min(paced, lastPause);
          lastPause = paced;
        }
      } catch (SQLException | BadInputException e) {
        if (!Failures.mayPass(e)) {
          throw new CannotContinueException("destination: " + Failures.explain(e), e);
        }
        LOG.debug("The tables' phases could not be read", e);
      }
      if (assigned.tryAcquire(pause, TimeUnit.MILLISECONDS)) {
        assigned.drainPermits();
      }
    }
  }

  /**
   * The cut-over has shut the writers out, and waits for the lock. So that is let go at once, while
   * Flink finishes the job.
   */
  private void end() {
    cutOver = true;
    closed = true;
    readers.dismiss();
    new Thread(this::close, "sievesync-release").start();
  }

  public boolean isCutOver() {
    return cutOver;
  }

  /**
   * For a run whose readers were stopped at their goal. Returns false if a table went stale on the
   * way there, and otherwise plans no more.
   */
  public boolean conclude() throws SQLException {
    boolean confirmed = replanner.confirmGoal();
    if (confirmed) {
      stopThreads();
    }
    return confirmed;
  }

  private void spawn(String name, RunnableWithException work) {
    Thread thread =
        new Thread(
            () -> {
              try {
                work.run();
              } catch (Exception | Error e) {
                if (!closed) {
                  readers.fail(e);
                }
              } finally {
                if (closed) {
                  lifecycle.close();
                }
              }
            },
            name);
    thread.setDaemon(true);
    threads.add(thread);
    thread.start();
  }

  private void stopThreads() {
    closed = true;
    threads.forEach(Thread::interrupt);
    IOUtils.closeQuietly(lifecycle);
  }

  /** A set-up that is under way must not outlast the lock. */
  @Override
  public synchronized void close() {
    stopThreads();
    try {
      for (Thread thread : threads) {
        thread.join(CLOSE_MILLIS);
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    // A JobManager outlives the job, so a lock that a failure left behind would be renewed for
    // good.
    IOUtils.closeAllQuietly(guard, waits, locks);
  }
}
