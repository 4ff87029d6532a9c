package dev.sievesync.job.contract;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sievesync.job.testing.MySqlTestEngine;
import dev.sievesync.job.testing.PostgresTestEngine;
import dev.sievesync.job.testing.Scenario;
import dev.sievesync.job.testing.TestEngine;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** A delete from a table without a key, whose row the destination does not have. */
@Timeout(180)
class KeylessDriftIT {
  private static final String ALL = "SELECT * FROM t";

  @TempDir private Path folder;

  @Test
  void aRowThatDiffersAtPostgresIsNotLeftBehind() throws Exception {
    deleteADifferingRow(new MySqlTestEngine(), new PostgresTestEngine());
  }

  @Test
  void aRowThatDiffersAtMySqlIsNotLeftBehind() throws Exception {
    deleteADifferingRow(new PostgresTestEngine(), new MySqlTestEngine());
  }

  @Test
  void aRowFromBeforeAnIncrementalJobIsNotExpected() throws Exception {
    try (Scenario scenario = scenario(new MySqlTestEngine(), new PostgresTestEngine())) {
      scenario.wholeJob("mode: incremental");
      scenario.sync();
      scenario.source.execute("DELETE FROM t", "INSERT INTO t VALUES (3, 'c')");
      scenario.sync();
      scenario.assertSame(ALL);
    }
  }

  private void deleteADifferingRow(TestEngine from, TestEngine to) throws Exception {
    try (Scenario scenario = scenario(from, to)) {
      scenario.wholeJob();
      scenario.sync();
      scenario.destination.execute("UPDATE t SET word = 'misspelt' WHERE n = 1");
      scenario.source.execute(
          "BEGIN", "INSERT INTO keyed VALUES (1)", "DELETE FROM t WHERE n = 1", "COMMIT");

      String output =
          scenario.run().succeeded("t is copied again: a row that the source deleted").output();
      assertThat(output).doesNotContain("keyed is copied again");
      scenario.assertSame(ALL);
      scenario.assertSame("SELECT * FROM keyed");
    }
  }

  private Scenario scenario(TestEngine from, TestEngine to) throws Exception {
    Scenario scenario = new Scenario(from, to, folder);
    scenario.source.execute(
        List.of(
            "CREATE TABLE keyed (id int PRIMARY KEY)",
            "CREATE TABLE t (n int, word varchar(9))",
            "INSERT INTO t VALUES (1, 'a'), (2, 'b'), (2, 'b')"));
    scenario.source.execute(from.logWholeRows("t"));
    return scenario;
  }
}
