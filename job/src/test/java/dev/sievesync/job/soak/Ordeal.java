package dev.sievesync.job.soak;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sievesync.job.testing.JobProcess;
import dev.sievesync.job.testing.Patience;
import dev.sievesync.job.testing.Proxy;
import dev.sievesync.job.testing.Scenario;
import java.io.IOException;
import java.time.Duration;
import java.util.EnumMap;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import org.awaitility.core.ConditionTimeoutException;

/**
 * Strikes a job with faults while its source is written to and altered, and compares the two sides
 * now and then.
 */
final class Ordeal implements AutoCloseable {
  private static final int FAULTS_PER_CHECK = 5;
  private static final int LONGEST_CALM_MILLIS = 4_000;

  private enum Fault {
    KILL,
    TERMINATE,
    RESTART_SOURCE,
    RESTART_DESTINATION,
    CUT_SOURCE,
    CUT_DESTINATION,
    SILENCE_SOURCE,
    SILENCE_DESTINATION
  }

  private final Scenario scenario;
  private final Random random;
  private final Proxy toSource;
  private final Proxy toDestination;
  private final SchemaChanges changes;
  private final Map<Fault, Integer> struck = new EnumMap<>(Fault.class);
  private final AtomicInteger recopies = new AtomicInteger();
  private JobProcess job;
  private int bound = 5;

  Ordeal(Scenario scenario, Random random) throws IOException {
    this.scenario = scenario;
    this.random = random;
    toSource = new Proxy(scenario.source);
    toDestination = new Proxy(scenario.destination);
    changes = new SchemaChanges(scenario.source, random);
  }

  void run(int faults) throws Exception {
    Workload.createTables(scenario.source, scenario.destination);
    for (int left = faults; left > 0; left -= FAULTS_PER_CHECK) {
      try (Workload unused = new Workload(scenario.source, random.nextLong());
          Recopies unusedToo = new Recopies(scenario, random.nextLong(), recopies)) {
        start();
        try {
          for (int i = 0; i < Math.min(left, FAULTS_PER_CHECK); i++) {
            round();
          }
          assertNoLostChange(job.output());
        } finally {
          job.close();
        }
      }
      check();
      System.out.println(
          "The sides are equal after %d schema changes, %s other new copies and %s"
              .formatted(changes.count(), recopies, struck));
    }
    assertThat(recopies).hasPositiveValue();
  }

  private void round() throws Exception {
    Fault fault = Fault.values()[random.nextInt(Fault.values().length)];
    boolean waitsForTheJob = random.nextInt(4) > 0;
    changes.apply();
    // Most faults are to hit a job at work, not one that is still starting.
    try {
      Patience.await()
          .until(
              () -> {
                reviveIfRefused();
                return !waitsForTheJob || job.output().matches("(?s).*(Copying|Following).*");
              });
    } catch (ConditionTimeoutException e) {
      // The JVM prints its threads at this signal.
      job.signal("QUIT");
      job.await(() -> job.output().contains("JNI global refs"));
      throw new AssertionError(job.output(), e);
    }
    LockSupport.parkNanos(Duration.ofMillis(random.nextInt(LONGEST_CALM_MILLIS)).toNanos());
    reviveIfRefused();
    struck.merge(fault, 1, Integer::sum);
    switch (fault) {
      case KILL -> restart();
      case TERMINATE -> {
        job.terminate();
        job.end();
        bound = 2 + random.nextInt(7);
        restart();
      }
      case RESTART_SOURCE -> scenario.source.restartServer();
      case RESTART_DESTINATION -> scenario.destination.restartServer();
      case CUT_SOURCE -> toSource.cut();
      case CUT_DESTINATION -> toDestination.cut();
      case SILENCE_SOURCE -> toSource.silence();
      case SILENCE_DESTINATION -> toDestination.silence();
    }
  }

  /** Only a run that has not passed its first checks may give up. */
  private void reviveIfRefused() throws IOException {
    if (!job.isAlive()) {
      assertThat(job.end().refused().output())
          .doesNotContain("The log is")
          .containsPattern(
              "(?i)connect|shutdown|shutting down|starting up|link failure|I/O error|already"
                  + " running");
      restart();
    }
  }

  /** The new copy that follows would hide it from the comparison. */
  private static void assertNoLostChange(String printed) {
    assertThat(printed).doesNotContain("was not at the destination");
  }

  private void restart() throws IOException {
    assertNoLostChange(job.output());
    job.close();
    start();
  }

  private void start() throws IOException {
    writeJob(toSource.url(), toDestination.url());
    job = JobProcess.run(scenario);
  }

  private void writeJob(String source, String destination) throws IOException {
    scenario.sourceLogin(source, scenario.source.server.user(), scenario.source.server.password());
    scenario.destinationLogin(
        destination, scenario.destination.server.user(), scenario.destination.server.password());
    scenario.parallelism(1 + random.nextInt(3));
    scenario.job(
        """
        AllTable: true, TableExcludes: [{TableName: "work_.*"}, {TableName: parents}],
        TableIncludes: [{TableName: items, FilterCondition: "grp < %d"}, {TableName: words, FilterCondition: "n <> 3"},
          {TableName: "shard.", NewTableName: merged, FilterCondition: "n < 8"},
          {TableName: bag, FilterCondition: "n > 0"}, {TableName: children, FilterCondition: "parent %% 5 <> 0"}]\
        """
            .formatted(bound),
        // A slow copy lets faults hit it, and has more changes parked.
        random.nextBoolean() ? "" : "copyRowsPerSecond: 10000");
  }

  private void check() throws IOException {
    toSource.cut();
    toDestination.cut();
    writeJob(scenario.source.url(), scenario.destination.url());
    assertNoLostChange(scenario.run().succeeded().output());
    scenario.destination.enter();
    scenario.assertSame("SELECT * FROM items WHERE grp < " + bound, "SELECT * FROM items");
    scenario.assertSame("SELECT * FROM words WHERE n <> 3", "SELECT * FROM words");
    scenario.assertSame("SELECT * FROM seats");
    scenario.assertSame("SELECT * FROM children WHERE parent % 5 <> 0", "SELECT * FROM children");
    // These may just have been emptied.
    assertEqual("SELECT * FROM grandchildren", "SELECT * FROM grandchildren");
    assertEqual(
        "SELECT * FROM shard0 WHERE n < 8 UNION ALL SELECT * FROM shard1 WHERE n < 8",
        "SELECT * FROM merged");
    assertEqual("SELECT * FROM bag WHERE n > 0", "SELECT * FROM bag");
    changes.queries().forEach(query -> assertEqual(query, query));
  }

  private void assertEqual(String atSource, String atDestination) {
    assertThat(scenario.destination.rows(atDestination).stream().sorted().toList())
        .as(atSource)
        .isEqualTo(scenario.source.rows(atSource).stream().sorted().toList());
  }

  @Override
  public void close() throws IOException {
    toSource.close();
    toDestination.close();
  }
}
