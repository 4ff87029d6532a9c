package dev.sievesync.job.engine;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sievesync.job.testing.AlsoOnNewest;
import dev.sievesync.job.testing.MySqlTestEngine;
import dev.sievesync.job.testing.PostgresTestEngine;
import dev.sievesync.job.testing.Scenario;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** DDL on partitions ends equal to the source, and only what must costs a copy of the table. */
class PartitionsIT {
  private static final String ALL = "SELECT * FROM t";
  private static final String COPIED = "copied again";

  @TempDir Path folder;

  @Test
  @AlsoOnNewest
  void fromMySql() throws Exception {
    try (Scenario scenario =
        new Scenario(new MySqlTestEngine(), new PostgresTestEngine(), folder)) {
      scenario.source.execute(
          "CREATE TABLE t (id int PRIMARY KEY, n int) PARTITION BY HASH (id) PARTITIONS 3",
          "INSERT INTO t VALUES (1, 1), (2, 2), (11, 1)");
      scenario.wholeJob();
      scenario.sync();

      assertThat(
              after(
                  scenario,
                  "ALTER TABLE t COALESCE PARTITION 1",
                  "ALTER TABLE t PARTITION BY RANGE (id) (PARTITION a VALUES LESS THAN (10),"
                      + " PARTITION b VALUES LESS THAN (20))",
                  "ALTER TABLE t ADD PARTITION (PARTITION c VALUES LESS THAN (40))",
                  "INSERT INTO t VALUES (21, 1), (31, 1)",
                  "ALTER TABLE t REORGANIZE PARTITION c INTO (PARTITION c VALUES LESS THAN (30),"
                      + " PARTITION d VALUES LESS THAN (40))",
                  "ALTER TABLE t REBUILD PARTITION a, b",
                  "UPDATE t SET n = n + 1"))
          .doesNotContain(COPIED);
      assertThatThrownBy(
              () ->
                  scenario.source.execute(
                      "ALTER TABLE t REORGANIZE PARTITION d INTO (PARTITION d VALUES LESS THAN"
                          + " (31))"))
          .hasStackTraceContaining("cannot change total ranges");
    }
  }

  @Test
  @AlsoOnNewest
  void fromPostgres() throws Exception {
    try (Scenario scenario =
        new Scenario(new PostgresTestEngine(), new MySqlTestEngine(), folder)) {
      scenario.source.execute(
          "CREATE TABLE t (id serial PRIMARY KEY, n int) PARTITION BY RANGE (id)",
          "CREATE TABLE a PARTITION OF t FOR VALUES FROM (MINVALUE) TO (10)",
          "INSERT INTO t VALUES (1, 1), (2, 2)");
      scenario.wholeJob();
      scenario.sync();

      assertThat(
              after(
                  scenario,
                  "CREATE TABLE b PARTITION OF t FOR VALUES FROM (10) TO (20); INSERT INTO t VALUES"
                      + " (11, 1)",
                  "CREATE TABLE c PARTITION OF t FOR VALUES FROM (20) TO (30) PARTITION BY HASH"
                      + " (id)",
                  "CREATE TABLE c0 PARTITION OF c FOR VALUES WITH (MODULUS 1, REMAINDER 0)",
                  "INSERT INTO t VALUES (21, 1)",
                  "UPDATE t SET n = n + 1"))
          .doesNotContain(COPIED);
      assertThat(
              after(
                  scenario,
                  "BEGIN; CREATE TABLE d (LIKE t); INSERT INTO d VALUES (31, 1); ALTER TABLE t"
                      + " ATTACH PARTITION d FOR VALUES FROM (30) TO (40); COMMIT"))
          .contains(COPIED);
      assertThat(
              after(
                  scenario,
                  "CREATE TABLE brief PARTITION OF t FOR VALUES FROM (90) TO (99)",
                  "INSERT INTO t VALUES (91, 1)",
                  "DROP TABLE brief"))
          .contains("came and went");
    }
  }

  /** Has the job catch up with a backlog, and returns what it printed. */
  private static String after(Scenario scenario, String... statements) {
    scenario.source.execute(statements);
    String output = scenario.run().succeeded().output();
    scenario.assertSame(ALL);
    return output;
  }
}
