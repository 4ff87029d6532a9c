package dev.sievesync.job.engine;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sievesync.job.testing.AlsoOnNewest;
import dev.sievesync.job.testing.JobProcess;
import dev.sievesync.job.testing.MySqlTestEngine;
import dev.sievesync.job.testing.OnlyOn;
import dev.sievesync.job.testing.Outcome;
import dev.sievesync.job.testing.PostgresTestEngine;
import dev.sievesync.job.testing.Scenario;
import dev.sievesync.job.testing.ServerVersion;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A filter that the source fails on, with an error that may quote an excluded value. */
class FilterFailuresIT {
  private static final String SECRET = "4111-X";

  @TempDir Path folder;

  @Test
  void postgresNamesTheRowAndNotTheValue() throws Exception {
    try (Scenario scenario =
        new Scenario(new PostgresTestEngine(), new PostgresTestEngine(), folder)) {
      failOnEveryPath(scenario, "card::bigint > 0", "'4111'", SECRET);

      // The copy has no key to name, and the row's other values may be filtered out.
      scenario.source.execute(
          "CREATE TABLE bare AS SELECT 'hidden' AS note, card FROM t",
          "ALTER TABLE bare REPLICA IDENTITY FULL");
      job(scenario, "bare", "card::bigint > 0");
      assertThat(scenario.run().failed("bare", "fails on a row", "\"card\"").output())
          .doesNotContain(SECRET, "hidden");
    }
  }

  @Test
  @AlsoOnNewest
  void mySqlNamesTheRowAndNotTheValue() throws Exception {
    try (Scenario scenario = new Scenario(new MySqlTestEngine(), new MySqlTestEngine(), folder)) {
      failOnEveryPath(scenario, "pow(10, card) > 0", "'1'", "DOUBLE value");
    }
  }

  @Test
  @OnlyOn(ServerVersion.POSTGRES_18_OR_LATER)
  void aVirtualColumnThatFailsDoesNotShowWhatItIsComputedFrom() throws Exception {
    try (Scenario scenario =
        new Scenario(new PostgresTestEngine(), new PostgresTestEngine(), folder)) {
      scenario.source.execute(
          "CREATE TABLE t (id int PRIMARY KEY, card text, bank bigint GENERATED ALWAYS AS"
              + " (card::bigint / 100) VIRTUAL)",
          "INSERT INTO t VALUES (1, '4111')");
      job(scenario, "t", "");
      scenario.sync();
      scenario.source.execute("INSERT INTO t VALUES (2, '%s')".formatted(SECRET));
      assertThatThrownBy(() -> scenario.source.rows("SELECT bank FROM t"))
          .hasMessageContaining(SECRET);

      for (Outcome outcome : List.of(scenario.run(), scenario.command("verify"))) {
        assertThat(outcome.failed(".t", "\"bank\"").output()).doesNotContain(SECRET);
      }
    }
  }

  /** {@code quote} is a part of the server's error. */
  private void failOnEveryPath(Scenario scenario, String filter, String good, String quote)
      throws Exception {
    scenario.source.execute(
        "CREATE TABLE t (id int PRIMARY KEY, card varchar(40))",
        "INSERT INTO t SELECT n, %s FROM %s".formatted(good, scenario.source.engine.series(3_000)));
    job(scenario, "t", filter);
    scenario.sync();
    scenario.source.execute(
        "UPDATE t SET card = CASE WHEN id = 2345 THEN '%s' ELSE card END WHERE id > 2000"
            .formatted(SECRET));
    assertThatThrownBy(() -> scenario.source.rows("SELECT id FROM t WHERE " + filter))
        .hasMessageContaining(quote);

    assertThat(scenario.command("validate").succeeded().output()).doesNotContain(SECRET, quote);
    assertNamesTheRow(quote, scenario.command("verify"));
    assertNamesTheRow(quote, runInItsOwnProcess(scenario, quote));

    scenario.command("drop").succeeded();
    job(scenario, "t", filter, "existing: replace");
    assertNamesTheRow(quote, scenario.run());
  }

  /** Its log file has the whole chain of causes that Flink keeps in a job's exception history. */
  private Outcome runInItsOwnProcess(Scenario scenario, String quote) throws IOException {
    try (JobProcess job =
        new JobProcess(Map.of(), "run", scenario.file.toString(), "--until-caught-up")) {
      Outcome outcome = job.end();
      Path log = folder.resolve(".sievesync/%1$s/%1$s.log".formatted(scenario.name));
      assertThat(Files.readString(log)).contains("id = 2345").doesNotContain(SECRET, quote);
      return outcome;
    }
  }

  private static void assertNamesTheRow(String quote, Outcome outcome) {
    assertThat(outcome.failed(".t", "the row with id = 2345", "\"card\"").output())
        .doesNotContain(SECRET, quote);
  }

  private static void job(Scenario scenario, String table, String filter, String... settings)
      throws IOException {
    scenario.job(
        "TableIncludes: [{TableName: %s, FilterCondition: \"%s\", ColumnExcludes: [{ColumnName: card}]}]"
            .formatted(table, filter),
        settings);
  }
}
