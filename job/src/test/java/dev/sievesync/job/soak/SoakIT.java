package dev.sievesync.job.soak;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sievesync.job.testing.JobProcess;
import dev.sievesync.job.testing.MariaDbTestEngine;
import dev.sievesync.job.testing.PostgresTestEngine;
import dev.sievesync.job.testing.Scenario;
import dev.sievesync.job.testing.TestEngine;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/**
 * Random DML, DDL, edits and faults against a running job. The seed fixes what happens and in which
 * order; the machine decides where in its work the job is hit.
 */
@Timeout(value = 12, unit = TimeUnit.HOURS)
class SoakIT {
  private static final int FAULTS = Integer.getInteger("sievesync.faults", 4);
  private static final long SEED = Long.getLong("sievesync.seed", 1);
  private static final int FAULTS_PER_CHECK = 6;
  private static final int LONGEST_CALM_MILLIS = 5_000;

  private enum Event {
    KILL,
    TERMINATE,
    RESTART_SOURCE,
    RESTART_DESTINATION,
    ALTER,
    TRUNCATE,
    EDIT_FILTER
  }

  @TempDir Path folder;
  private final Random random = new Random(SEED);
  private final List<Event> events = List.of(Event.values());
  private Scenario scenario;
  private JobProcess job;
  private int bound = 5;
  private int addedColumns;

  @Test
  void mariaDbToPostgres() throws Exception {
    soak(new MariaDbTestEngine(), new PostgresTestEngine());
  }

  @Test
  void postgresToMariaDb() throws Exception {
    soak(new PostgresTestEngine(), new MariaDbTestEngine());
  }

  private void soak(TestEngine from, TestEngine to) throws Exception {
    try (Scenario opened = new Scenario(from, to, folder)) {
      scenario = opened;
      Workload.createTables(scenario.source);
      for (int left = FAULTS; left > 0; left -= FAULTS_PER_CHECK) {
        try (Workload unused = new Workload(scenario.source, random.nextLong())) {
          start();
          try {
            for (int i = 0; i < Math.min(left, FAULTS_PER_CHECK); i++) {
              LockSupport.parkNanos(
                  Duration.ofMillis(random.nextInt(LONGEST_CALM_MILLIS)).toNanos());
              strike(events.get(random.nextInt(events.size())));
            }
          } finally {
            job.close();
          }
        }
        check();
      }
    }
  }

  private void strike(Event event) throws Exception {
    if (!job.isAlive()) {
      // A run that finds a server down while it validates or sets up gives up, and may.
      assertThat(job.output())
          .containsPattern("(?i)connect|shutdown|shutting down|starting up|link failure|I/O error");
      restart();
    }
    switch (event) {
      case KILL -> restart();
      case TERMINATE -> {
        job.terminate();
        job.end();
        restart();
      }
      case RESTART_SOURCE -> scenario.source.restartServer();
      case RESTART_DESTINATION -> scenario.destination.restartServer();
      case ALTER ->
          scenario.source.execute(
              addedColumns++ % 2 == 0
                  ? "ALTER TABLE scratch ADD COLUMN added int DEFAULT " + addedColumns
                  : "ALTER TABLE scratch DROP COLUMN added");
      case TRUNCATE ->
          scenario.source.execute(
              "TRUNCATE TABLE " + (random.nextBoolean() ? "scratch" : "shard1"));
      case EDIT_FILTER -> {
        job.close();
        bound = 2 + random.nextInt(7);
        start();
      }
    }
  }

  private void restart() throws IOException {
    job.close();
    start();
  }

  private void start() throws IOException {
    scenario.parallelism(1 + random.nextInt(3));
    scenario.job(
        """
        AllTable: true, TableIncludes: [{TableName: items, FilterCondition: "grp < %d"},
          {TableName: words, FilterCondition: "n <> 3"}, {TableName: "shard.", NewTableName: merged, FilterCondition: "n < 8"}]\
        """
            .formatted(bound));
    job = JobProcess.run(scenario);
  }

  private void check() {
    scenario.sync();
    scenario.assertSame("SELECT * FROM items WHERE grp < " + bound, "SELECT * FROM items");
    scenario.assertSame("SELECT * FROM words WHERE n <> 3", "SELECT * FROM words");
    scenario.assertSame(
        "SELECT * FROM shard0 WHERE n < 8 UNION ALL SELECT * FROM shard1 WHERE n < 8",
        "SELECT * FROM merged");
    // It may just have been truncated.
    assertThat(scenario.destination.rows("SELECT * FROM scratch ORDER BY id"))
        .isEqualTo(scenario.source.rows("SELECT * FROM scratch ORDER BY id"));
  }
}
