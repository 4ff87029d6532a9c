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
import java.sql.Connection;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** {@code status} before, during and after a run. */
class StatusIT extends Stories {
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

  private List<Long> counts() throws IOException {
    JsonNode table = status().at("/tables/0");
    return Stream.of("copied", "passed", "filtered", "written")
        .map(name -> table.path(name).asLong())
        .toList();
  }

  private JsonNode status() throws IOException {
    return new ObjectMapper()
        .readTree(Outcome.of("status", scenario.file.toString(), "--json").succeeded().output());
  }
}
