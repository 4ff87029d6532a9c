package dev.sievesync.job.faults;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sievesync.job.engine.jdbc.Sql;
import dev.sievesync.job.testing.JobProcess;
import dev.sievesync.job.testing.Proxy;
import dev.sievesync.job.testing.Stories;
import dev.sievesync.job.testing.TestEngine;
import java.sql.Connection;
import java.sql.SQLException;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Outages under a running job, which reaches both of its servers through proxies. */
abstract class FaultStories extends Stories {
  private static final String ALL = "SELECT * FROM t";

  private Proxy toSource;
  Proxy toDestination;
  private int writes;

  FaultStories(TestEngine from, TestEngine to) {
    super(from, to);
  }

  @BeforeEach
  void openProxies() throws Exception {
    toSource = new Proxy(source);
    toDestination = new Proxy(destination);
    source.execute(
        "CREATE TABLE t (id int PRIMARY KEY, version int)", "INSERT INTO t VALUES (0, 0), (-1, 0)");
    scenario.sourceLogin(toSource.url(), source.server.user(), source.server.password());
    scenario.destinationLogin(
        toDestination.url(), destination.server.user(), destination.server.password());
    scenario.parallelism(1);
    scenario.wholeJob("flink: {restart-strategy.exponential-delay.max-backoff: 1 s}");
  }

  /** The job is dropped without the proxies. */
  @AfterEach
  void closeProxies() throws Exception {
    toSource.close();
    toDestination.close();
    scenario.sourceLogin(source.url(), source.server.user(), source.server.password());
    scenario.destinationLogin(
        destination.url(), destination.server.user(), destination.server.password());
    scenario.wholeJob();
  }

  @Test
  void cutsSilencesRestartsAndADeadlockAreRiddenOut() throws Exception {
    try (JobProcess job = JobProcess.run(scenario)) {
      job.awaitFollowing();
      destination.enter().execute(destination.engine.recordVersions("t"));
      writeAndAwait(job);

      toSource.cut();
      toDestination.cut();
      writeAndAwait(job);
      toSource.silence();
      writeAndAwait(job);
      source.restartServer();
      destination.restartServer();
      writeAndAwait(job);
      deadlock(job);
      silenceInsideACommit(job);

      assertThat(destination.rows("SELECT id, version FROM seen")).doesNotHaveDuplicates();
      scenario.run().refused("already running");
      job.terminate();
      job.end().succeeded("Resuming from the last checkpoint", "Stopped");
    }
  }

  /** The job holds its lanes' marks and waits for a row, whose holder then asks for the marks. */
  private void deadlock(JobProcess job) throws Exception {
    try (Connection rival = holdRowAndWrite(job)) {
      Sql.execute(rival, "SELECT * FROM " + scenario.ledger("lanes") + " FOR UPDATE");
      rival.rollback();
    }
    awaitSame(job);
  }

  /** The server is left with a transaction that holds the job's locks and never ends. */
  private void silenceInsideACommit(JobProcess job) throws Exception {
    try (Connection rival = holdRowAndWrite(job)) {
      toDestination.silence();
      rival.rollback();
    }
    awaitSame(job);
  }

  private Connection holdRowAndWrite(JobProcess job) throws SQLException {
    Connection rival = destination.connect();
    rival.setAutoCommit(false);
    // InnoDB ends the transaction that has written less; PostgreSQL the one that waited first.
    Sql.execute(
        rival,
        "INSERT INTO seen (id, version) SELECT n, -1 FROM " + destination.engine.series(200),
        "SELECT * FROM t WHERE id = 0 FOR UPDATE");
    write();
    job.await(() -> !destination.rows(destination.engine.lockWaits()).isEmpty());
    return rival;
  }

  /**
   * Leaves the destination out of reach, and the job waiting to make its next plan.
   *
   * @param column the definition of one that calls for a new copy
   */
  void cutWhilePlanningAgain(JobProcess job, String column) throws Exception {
    int printed = job.output().length();
    try (Connection reader = destination.enter().connect()) {
      // This keeps the job from finishing its set-up before the cut.
      reader.setAutoCommit(false);
      Sql.execute(reader, ALL);
      source.execute("ALTER TABLE t ADD " + column);
      write();
      job.await(() -> job.output().substring(printed).contains("copied again"));
      toDestination.refuse();
    }
    job.await(
        () ->
            job.output().substring(printed).matches("(?s).*Trying again in[^\n]*cannot connect.*"));
  }

  void write() {
    source.execute(
        "UPDATE t SET version = version + 1 WHERE id = 0",
        "INSERT INTO t (id, version) VALUES (" + ++writes + ", 0)");
  }

  private void writeAndAwait(JobProcess job) {
    write();
    awaitSame(job);
  }

  void awaitSame(JobProcess job) {
    job.await(
        () -> source.rows(ALL + " ORDER BY id").equals(destination.rows(ALL + " ORDER BY id")));
  }
}
