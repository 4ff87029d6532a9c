package dev.sievesync.job.engine;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sievesync.job.engine.jdbc.Sql;
import dev.sievesync.job.testing.AlsoOnNewest;
import dev.sievesync.job.testing.JobProcess;
import dev.sievesync.job.testing.MySqlTestEngine;
import dev.sievesync.job.testing.PostgresTestEngine;
import dev.sievesync.job.testing.Scenario;
import dev.sievesync.job.testing.ServerVersion;
import java.nio.file.Path;
import java.sql.Connection;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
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
          "CREATE TABLE t (id int PRIMARY KEY, n int) PARTITION BY RANGE (id) (%s, %s, %s, %s)"
              .formatted(below("a", 10), below("b", 20), below("c", 30), below("d", 50)),
          "INSERT INTO t VALUES (1, 1), (2, 2), (11, 1), (21, 1), (31, 1), (41, 1)",
          "CREATE TABLE spare (id int PRIMARY KEY, n int)",
          "INSERT INTO spare VALUES (25, 5)",
          "CREATE TABLE dated (d date PRIMARY KEY) PARTITION BY RANGE (YEAR(d)) (%s, %s)"
              .formatted(below("a", 2020), below("b", 2021)),
          "INSERT INTO dated VALUES ('2019-12-31'), ('2020-01-01')",
          "CREATE TABLE daily (d datetime PRIMARY KEY) PARTITION BY RANGE (TO_DAYS(d)) (PARTITION"
              + " `zero` VALUES LESS THAN (0), PARTITION a VALUES LESS THAN"
              + " (TO_DAYS('2020-01-01')), PARTITION b VALUES LESS THAN MAXVALUE)",
          "CREATE TABLE plain (d date PRIMARY KEY) PARTITION BY RANGE COLUMNS (d) (PARTITION a"
              + " VALUES LESS THAN ('2020-01-01'), PARTITION b VALUES LESS THAN (MAXVALUE))",
          "INSERT INTO daily SELECT d FROM dated",
          "INSERT INTO plain SELECT d FROM dated");
      scenario.source.execute(
          "CREATE TABLE listed (id int, k int, PRIMARY KEY (id, k)) PARTITION BY LIST (k)"
              + " (PARTITION a VALUES IN (-1, 3, NULL), PARTITION b VALUES IN (2), PARTITION c"
              + " VALUES IN (4, 5))",
          "INSERT INTO listed VALUES (1, -1), (1, 2), (1, 3), (1, 4), (1, 5)",
          "CREATE TABLE hashed (n int) PARTITION BY HASH (n) PARTITIONS 2",
          "INSERT INTO hashed VALUES (1), (2), (2)");
      boolean onMariaDb = ServerVersion.MARIADB.isUnderTest();
      for (String table : List.of("exact", "caseless")) {
        scenario.source.execute(
            "CREATE TABLE %s (k varchar(9) COLLATE utf8mb4_%s PRIMARY KEY) PARTITION BY LIST COLUMNS (k) (PARTITION a VALUES IN ('eu', 'NULL'), PARTITION b VALUES IN ('us'%s))"
                .formatted(
                    table,
                    table.equals("caseless") ? "general_ci" : onMariaDb ? "nopad_bin" : "0900_bin",
                    table.equals("exact") ? ", 'EU', 'eu '" : ""),
            "INSERT INTO " + table + " VALUES ('EU'), ('us'), ('NULL')");
      }
      scenario.source.execute("INSERT INTO exact VALUES ('eu'), ('eu ')");
      scenario.job("TableExcludes: [{TableName: spare}]");
      scenario.sync();

      assertThat(
              after(
                  scenario,
                  "ALTER TABLE t ADD PARTITION (%s)".formatted(below("e", 60)),
                  "INSERT INTO t VALUES (3, 3), (12, 2), (51, 1)",
                  "UPDATE t SET id = 32 WHERE id = 2",
                  "ALTER TABLE t REORGANIZE PARTITION d INTO (%s, %s)"
                      .formatted(below("d", 40), below("f", 50)),
                  "ALTER TABLE t DROP PARTITION a",
                  "INSERT INTO t VALUES (4, 4)",
                  "ALTER TABLE t TRUNCATE PARTITION b",
                  "ALTER TABLE t EXCHANGE PARTITION c WITH TABLE spare",
                  "ALTER TABLE t ADD COLUMN extra int",
                  "INSERT INTO t VALUES (5, 5, 5)",
                  "ALTER TABLE t REBUILD PARTITION b, c",
                  "ALTER TABLE t TRUNCATE PARTITION e",
                  "ALTER TABLE dated DROP PARTITION a",
                  "ALTER TABLE daily DROP PARTITION a",
                  "ALTER TABLE plain TRUNCATE PARTITION b",
                  "ALTER TABLE listed ADD PARTITION (PARTITION d VALUES IN (6))",
                  "INSERT INTO listed VALUES (2, 2), (2, 3), (2, 6)",
                  "ALTER TABLE listed DROP PARTITION a",
                  "ALTER TABLE listed REORGANIZE PARTITION c INTO (PARTITION c VALUES IN (4, 7))",
                  "ALTER TABLE exact TRUNCATE PARTITION a",
                  "ALTER TABLE hashed ADD PARTITION PARTITIONS 1",
                  "INSERT INTO hashed VALUES (2)",
                  "UPDATE t SET n = n + 1"))
          .doesNotContain(COPIED);
      scenario.assertSame("SELECT d FROM dated UNION ALL SELECT d FROM plain");
      scenario.assertSame("SELECT CAST(d AS date) FROM daily");
      Stream.of("listed", "exact", "hashed")
          .forEach(table -> scenario.assertSame("SELECT * FROM " + table));
      // The job relies on the server's refusing this.
      assertThatThrownBy(
              () ->
                  scenario.source.execute(
                      "ALTER TABLE plain REORGANIZE PARTITION b INTO (PARTITION b VALUES LESS THAN"
                          + " ('2021-01-01'))"))
          .hasStackTraceContaining("cannot change total ranges");
      assertThat(
              after(
                  scenario,
                  "ALTER TABLE t REORGANIZE PARTITION b, c INTO (%s)".formatted(below("b", 30)),
                  "ALTER TABLE t DROP PARTITION b",
                  "ALTER TABLE caseless DROP PARTITION a"))
          .contains(".t is " + COPIED, ".caseless is " + COPIED, "cannot tell which rows");
      scenario.assertSame("SELECT * FROM caseless");
    }
  }

  private static String below(String name, int limit) {
    return "PARTITION %s VALUES LESS THAN (%d)".formatted(name, limit);
  }

  @Test
  void fromPostgres() throws Exception {
    try (Scenario scenario =
        new Scenario(new PostgresTestEngine(), new MySqlTestEngine(), folder)) {
      scenario.source.execute(
          "CREATE TABLE t (id serial PRIMARY KEY, n int) PARTITION BY RANGE (id)",
          "CREATE TABLE a PARTITION OF t FOR VALUES FROM (MINVALUE) TO (10)",
          "CREATE TABLE b PARTITION OF t FOR VALUES FROM (10) TO (20)",
          "INSERT INTO t VALUES (1, 1), (2, 2), (11, 1)",
          "CREATE TABLE dated (at timestamptz PRIMARY KEY, n int) PARTITION BY RANGE (at)",
          "CREATE TABLE old PARTITION OF dated FOR VALUES FROM ('2020-01-01') TO ('2021-01-01')",
          "CREATE TABLE recent PARTITION OF dated FOR VALUES FROM ('2021-01-01') TO (MAXVALUE)",
          "INSERT INTO dated VALUES ('2020-12-31 23:59:59.999999', 1), ('2021-01-01', 2)");
      scenario.job("TableIncludes: [{TableName: t}, {TableName: dated}]");
      scenario.sync();

      assertThat(
              after(
                  scenario,
                  "CREATE TABLE c PARTITION OF t FOR VALUES FROM (20) TO (30) PARTITION BY HASH"
                      + " (id)",
                  "CREATE TABLE c0 PARTITION OF c FOR VALUES WITH (MODULUS 1, REMAINDER 0)",
                  "INSERT INTO t VALUES (3, 3), (12, 2), (21, 1)",
                  "DROP TABLE a",
                  "TRUNCATE b",
                  "INSERT INTO t VALUES (13, 3)",
                  "BEGIN; CREATE TABLE d (LIKE t); INSERT INTO d VALUES (31, 1); ALTER TABLE t"
                      + " ATTACH PARTITION d FOR VALUES FROM (30) TO (40); COMMIT",
                  "UPDATE t SET n = n + 1",
                  "INSERT INTO dated VALUES ('2020-12-31 23:59:59', 3), ('2021-01-01 00:00:01', 4)",
                  "ALTER TABLE dated DETACH PARTITION old"))
          .contains("Reloads the rows with 30 <= ")
          .doesNotContain(COPIED, "20 <= ");
      scenario.assertSame("SELECT n FROM dated");

      killInsideReload(scenario);

      assertThat(
              after(
                  scenario,
                  "CREATE TABLE brief PARTITION OF t FOR VALUES FROM (90) TO (99)",
                  "INSERT INTO t VALUES (91, 1)",
                  "DROP TABLE brief",
                  "BEGIN; CREATE TABLE quick PARTITION OF dated DEFAULT; INSERT INTO dated VALUES"
                      + " ('1999-01-01', 9); TRUNCATE quick; COMMIT"))
          .contains("came and went", "leaves no trace");
      scenario.assertSame("SELECT n FROM dated");
    }
  }

  /** A row that is held at the destination keeps the job inside the reload. */
  private static void killInsideReload(Scenario scenario) throws Exception {
    // The bar is where the statement's column begins.
    Pattern deletes =
        Pattern.compile("\\|DELETE FROM `" + scenario.destination.namespace + "`.*`id` >= ");
    try (Connection holder = scenario.destination.connect();
        JobProcess job = JobProcess.run(scenario)) {
      job.awaitFollowing();
      holder.setAutoCommit(false);
      Sql.exists(
          holder,
          "SELECT 1 FROM " + scenario.destination.namespace + ".t WHERE id = 13 FOR UPDATE");
      scenario.source.execute(
          "INSERT INTO t VALUES (22, 2)", "TRUNCATE t", "INSERT INTO t VALUES (14, 4), (23, 3)");
      job.await(
          () ->
              scenario.destination.rows("SHOW FULL PROCESSLIST").stream()
                  .anyMatch(deletes.asPredicate()));
      job.kill();
      assertThat(job.output()).doesNotContain(COPIED);
    }
    assertThat(after(scenario, "UPDATE t SET n = n + 1")).doesNotContain(COPIED);
  }

  /** Has the job catch up with a backlog, and returns what it printed. */
  private static String after(Scenario scenario, String... statements) {
    scenario.source.execute(statements);
    String output = scenario.run().succeeded().output();
    scenario.assertSame(ALL);
    return output;
  }
}
