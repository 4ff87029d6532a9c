package dev.sievesync.job.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.sievesync.job.engine.jdbc.Sql;
import dev.sievesync.job.testing.Churn;
import dev.sievesync.job.testing.JobProcess;
import dev.sievesync.job.testing.MySqlTestEngine;
import dev.sievesync.job.testing.Outcome;
import dev.sievesync.job.testing.Patience;
import dev.sievesync.job.testing.PostgresTestEngine;
import dev.sievesync.job.testing.Stories;
import java.io.IOException;
import java.nio.file.Files;
import java.sql.Connection;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** {@code status} before, during and after a run. */
class StatusIT extends Stories {
  private static final ObjectMapper JSON = new ObjectMapper();

  /** The job learns the source's clock by a query, which takes a while on a busy machine. */
  private static final long CLOCKS_MILLIS = 500;

  StatusIT() {
    super(new PostgresTestEngine(), new MySqlTestEngine());
  }

  @Test
  void itShowsTheCopysEndThenTheLogAndKeepsTheCountsOfAStoppedJob() throws Exception {
    Churn.createTable(source, 160_000);
    destination.create();
    destination.execute(
        "CREATE TABLE items (id int PRIMARY KEY, grp int, version int NOT NULL, pad varchar(200))");
    scenario.job(Churn.OBJECTS);
    scenario.command("status").succeeded("not started");
    long copied = source.number("SELECT count(*) FROM items WHERE " + Churn.FILTER);
    try (Connection gate = destination.connect()) {
      gate.setAutoCommit(false);
      Sql.execute(gate, "INSERT INTO items VALUES (160000, 0, 0, '')");
      try (JobProcess job = JobProcess.run(scenario)) {
        job.await(() -> status().path("copySecondsLeft").isNumber());
        scenario.command("status").succeeded("running", "copying", "The copy has about");
        job.await(() -> status().path("retainedLogBytes").isNumber());
        long lag = status().at("/tables/0/lagMillis").asLong();
        assertThat(lag).isPositive();
        job.await(() -> status().at("/tables/0/lagMillis").asLong() > lag);
        gate.rollback();
        job.awaitFollowing();
        source.execute("INSERT INTO items VALUES (-1, 1, 0, ''), (-2, 1, 0, ''), (-3, 9, 0, '')");
        job.await(
            () ->
                counts().equals(List.of(copied, 2L, 1L, 2L))
                    && status().at("/tables/0/lagMillis").isNumber());
        job.terminate();
        job.end().succeeded();
      }
    }
    source.execute("INSERT INTO items VALUES (-4, 1, 0, '')");
    scenario.parallelism(1);
    scenario.job(Churn.OBJECTS);
    scenario.sync();
    Patience.await().until(() -> status().path("state").asText().equals("stopped"));
    assertThat(counts()).containsExactly(copied, 3L, 1L, 3L);
    scenario.command("status").succeeded("following", "%,d".formatted(copied));
  }

  @Test
  void aLockAtTheDestinationShowsAsThatTablesLagAndEachEndOfARunIsToldApart() throws Exception {
    source.execute(
        "CREATE TABLE a (id int PRIMARY KEY, n int)",
        "CREATE TABLE b (id int PRIMARY KEY)",
        "INSERT INTO a VALUES (1, 0)");
    scenario.wholeJob();
    try (JobProcess job = JobProcess.run(scenario)) {
      job.awaitFollowing();
      try (Connection lock = destination.enter().connect()) {
        lock.setAutoCommit(false);
        Sql.execute(lock, "UPDATE a SET n = 9 WHERE id = 1");
        source.execute("UPDATE a SET n = 1");
        long committed = System.currentTimeMillis();
        job.await(() -> table("a").path("activity").asText().contains("the destination"));
        long age = System.currentTimeMillis() - committed;
        assertThat(table("a").path("lagMillis").asLong()).isGreaterThan(age - CLOCKS_MILLIS);
        job.await(() -> table("b").path("lagMillis").asLong(-1) == 0);
        lock.rollback();
      }
      job.await(() -> status().path("lagMillis").asLong(-1) == 0);
      scenario.assertSame("SELECT * FROM a");
      assertThat(table("a").path("activity").isNull()).isTrue();
      scenario.run().refused("already running");
      job.kill();
    }
    Patience.await().until(() -> status().path("state").asText().equals("stopped"));
    scenario.command("status").succeeded("may have been killed", "Tables: 2 following.");
    assertThat(table("b").path("lagMillis").asLong()).isPositive();

    destination.execute("ALTER TABLE a ADD CONSTRAINT small CHECK (n < 5)");
    source.execute("UPDATE a SET n = 7");
    scenario.run().failed("small");
    Patience.await().untilAsserted(() -> scenario.command("status").failed("failed at", "small"));
    JsonNode failed = JSON.readTree(scenario.command("status", "--json").failed().output());
    assertThat(failed.path("error").asText()).contains("small");
    assertThat(Instant.parse(failed.path("failedAt").asText())).isInThePast();

    destination.execute("ALTER TABLE a DROP CONSTRAINT small");
    scenario.sync();
    Patience.await().untilAsserted(() -> scenario.command("status").succeeded("stopped cleanly"));
    assertThat(status().path("error").isNull()).isTrue();

    scenario.job("TableIncludes: [{TableName: a, FilterCondition: 'nowhere > 1'}]");
    scenario.run().refused("nowhere");
    scenario.command("status").failed("nowhere");

    String file = Files.readString(scenario.file);
    scenario.destinationLogin(destination.url(), "nobody", "wrong");
    scenario.wholeJob();
    scenario.run().refused();
    scenario.command("status").failed("failed at", "nobody");
    Files.writeString(scenario.file, file);
  }

  private JsonNode table(String name) throws IOException {
    for (JsonNode table : status().path("tables")) {
      if (table.path("source").asText().endsWith("." + name)) {
        return table;
      }
    }
    throw new AssertionError("status lacks the table " + name);
  }

  private List<Long> counts() throws IOException {
    JsonNode table = status().at("/tables/0");
    return Stream.of("copied", "passed", "filtered", "written")
        .map(name -> table.path(name).asLong())
        .toList();
  }

  private JsonNode status() throws IOException {
    return JSON.readTree(
        Outcome.of("status", scenario.file.toString(), "--json").succeeded().output());
  }
}
