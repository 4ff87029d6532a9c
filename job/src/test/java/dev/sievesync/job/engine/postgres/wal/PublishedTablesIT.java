package dev.sievesync.job.engine.postgres.wal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sievesync.job.relational.plan.Flow;
import dev.sievesync.job.testing.AlsoOnNewest;
import dev.sievesync.job.testing.JobProcess;
import dev.sievesync.job.testing.OnlyOn;
import dev.sievesync.job.testing.Outcome;
import dev.sievesync.job.testing.PostgresTestEngine;
import dev.sievesync.job.testing.ServerVersion;
import dev.sievesync.job.testing.Stories;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Whatever becomes of a published table, the application can go on writing to it. */
class PublishedTablesIT extends Stories {
  PublishedTablesIT() {
    super(new PostgresTestEngine(), new PostgresTestEngine());
  }

  @Test
  void tablesThatLoseTheirReplicaIdentityLeaveThePublicationAndAreCopiedAgain() throws Exception {
    Map<String, String> losses =
        Map.of(
            "no_key", "ALTER TABLE no_key DROP CONSTRAINT no_key_pkey",
            "nothing", "ALTER TABLE nothing REPLICA IDENTITY NOTHING",
            "no_index", "DROP INDEX by_id",
            "deferred",
                "ALTER TABLE deferred DROP CONSTRAINT deferred_pkey, ADD PRIMARY KEY (id)"
                    + " DEFERRABLE",
            "not_full", "ALTER TABLE not_full REPLICA IDENTITY DEFAULT",
            "parted",
                "CREATE TABLE part PARTITION OF parted DEFAULT; INSERT INTO parted VALUES (1, 1)");
    for (String table : List.of("no_key", "nothing", "no_index", "deferred", "other")) {
      source.execute(
          "CREATE TABLE " + table + " (id int PRIMARY KEY, n int)",
          "INSERT INTO " + table + " VALUES (1, 1)");
    }
    source.execute(
        "CREATE UNIQUE INDEX by_id ON no_index (id)",
        "ALTER TABLE no_index REPLICA IDENTITY USING INDEX by_id",
        "CREATE TABLE not_full AS SELECT 1 AS id, 1 AS n",
        "ALTER TABLE not_full REPLICA IDENTITY FULL",
        "CREATE TABLE parted (id int, n int) PARTITION BY RANGE (id)",
        "ALTER TABLE parted REPLICA IDENTITY FULL");
    scenario.wholeJob();
    scenario.sync();
    losses.values().forEach(source::execute);
    for (String table : losses.keySet()) {
      assertThatThrownBy(() -> source.execute("UPDATE " + table + " SET n = 2"))
          .hasMessageContaining("replica identity");
    }
    assertThat(
            scenario
                .command("validate")
                .refused()
                .output()
                .lines()
                .filter(line -> line.startsWith("- "))
                .limit(losses.size()))
        .allMatch(line -> line.contains("are failing"));

    Outcome held = scenario.run().failed("out of its publication", "no_key is held");

    losses.keySet().forEach(table -> source.execute("UPDATE " + table + " SET n = 3"));
    source.execute(held.remedies().stream().distinct().toList());
    scenario.sync();
    losses.keySet().forEach(table -> scenario.assertSame("SELECT * FROM " + table));
  }

  @Test
  void aJobThatIsStillCopyingTakesTheTableOutToo() throws Exception {
    source.execute(
        "CREATE TABLE t (id int PRIMARY KEY, n int)",
        "INSERT INTO t VALUES (1, 1)",
        "CREATE TABLE slow AS SELECT n FROM " + source.engine.series(5_000),
        "ALTER TABLE slow ADD PRIMARY KEY (n)");
    scenario.wholeJob("copyRowsPerSecond: 10");
    try (JobProcess job = JobProcess.run(scenario)) {
      job.await(() -> destination.enter().number("SELECT count(*) FROM slow") > 0);
      source.execute("ALTER TABLE t DROP CONSTRAINT t_pkey");
      job.await(() -> source.rows("UPDATE t SET n = 2 RETURNING n").contains("2"));
      assertThat(job.output()).doesNotContain("Following the log");
    }
  }

  @Test
  void aJobThatMayNotAlterItsPublicationStopsAndSaysFirstThatWritesFail() throws Exception {
    String user = source.namespace;
    source.execute(
        "CREATE TABLE t (id int PRIMARY KEY, n int)",
        "INSERT INTO t VALUES (1, 1)",
        "CREATE ROLE %s LOGIN PASSWORD 'secret'".formatted(user));
    scenario.sourceLogin(source.url(), user, "secret");
    scenario.wholeJob();
    source.execute(scenario.command("validate").refused().remedies());
    Outcome failure;
    try (JobProcess job = JobProcess.run(scenario)) {
      job.awaitFollowing();
      source.execute("ALTER TABLE t REPLICA IDENTITY NOTHING");
      failure = job.end().failed("UPDATE and DELETE on " + source.namespace + ".t are failing");
    }
    source.execute(failure.remedies());
    source.execute("UPDATE t SET n = 2");
    scenario.sync();
    scenario.assertSame("SELECT * FROM t");
  }

  @Test
  void rowsThatAreInNoLogAreRefusedByTheirTablesName() throws Exception {
    source.execute(
        "CREATE TABLE t (id int PRIMARY KEY) PARTITION BY RANGE (id)",
        "CREATE TABLE middle PARTITION OF t DEFAULT PARTITION BY RANGE (id)",
        "CREATE UNLOGGED TABLE leaf PARTITION OF middle DEFAULT",
        "CREATE TABLE spread (id int) PARTITION BY RANGE (id)",
        "ALTER TABLE spread REPLICA IDENTITY FULL");
    scenario.wholeJob();
    source.execute(scenario.command("validate").refused(".leaf is unlogged").remedies());
    scenario.sync();
    source.execute("INSERT INTO t VALUES (1)");
    scenario.sync();
    scenario.assertSame("SELECT * FROM t");

    source.execute(
        "ALTER TABLE leaf SET UNLOGGED",
        "CREATE EXTENSION IF NOT EXISTS file_fdw SCHEMA public",
        "CREATE SERVER files_%s FOREIGN DATA WRAPPER file_fdw".formatted(source.namespace),
        "CREATE FOREIGN TABLE remote PARTITION OF spread DEFAULT SERVER files_%s OPTIONS (filename '/dev/null')"
            .formatted(source.namespace));
    scenario.run().refused(".leaf is unlogged", ".remote is a foreign table");
  }

  @Test
  @AlsoOnNewest
  void storedGeneratedColumnsNeverStopWritesAndArrive() throws Exception {
    source.execute(
        "CREATE TABLE whole (n int, g int GENERATED ALWAYS AS (n * 2) STORED)",
        "ALTER TABLE whole REPLICA IDENTITY FULL",
        "CREATE TABLE later (n int)",
        "ALTER TABLE later REPLICA IDENTITY FULL",
        "CREATE TABLE keyed (n int, g int GENERATED ALWAYS AS (n * 2) STORED PRIMARY KEY)");
    if (!ServerVersion.POSTGRES_18_OR_LATER.isUnderTest()) {
      source.execute("ALTER TABLE keyed REPLICA IDENTITY FULL");
    }
    List<String> tables = List.of("whole", "later", "keyed");
    tables.forEach(table -> source.execute("INSERT INTO " + table + " VALUES (1), (2)"));
    scenario.wholeJob();
    scenario.sync();
    source.execute("ALTER TABLE later ADD g int GENERATED ALWAYS AS (n * 2) STORED");
    for (String table : tables) {
      source.execute(
          "UPDATE " + table + " SET n = 5 WHERE n = 1", "DELETE FROM " + table + " WHERE n = 2");
    }
    scenario.sync();
    tables.forEach(table -> scenario.assertSame("SELECT * FROM " + table));
  }

  @Test
  @OnlyOn(ServerVersion.POSTGRES_18_OR_LATER)
  void aPublicationThatLeavesGeneratedColumnsOutIsMendedWithNoNewCopy() throws Exception {
    source.execute(
        "CREATE TABLE t (id int PRIMARY KEY, n int, g int GENERATED ALWAYS AS (n * 2) STORED)");
    scenario.wholeJob();
    scenario.sync();
    String omit =
        "ALTER PUBLICATION %s SET (publish_generated_columns = none)"
            .formatted(Flow.nameOf(scenario.name, source.catalog, destination.catalog));
    source.execute(omit, "INSERT INTO t VALUES (1, 1), (2, 2)");
    assertThat(scenario.run().succeeded().output()).doesNotContain("copied again");
    source.execute("ALTER TABLE t REPLICA IDENTITY FULL", "UPDATE t SET n = 3 WHERE id = 1", omit);
    assertThatThrownBy(() -> source.execute("UPDATE t SET n = 4"))
        .hasMessageContaining("generated columns");
    scenario.command("validate").refused("are failing", "publish_generated_columns = stored");

    assertThat(scenario.run().succeeded().output()).doesNotContain("copied again");

    source.execute("UPDATE t SET n = 4 WHERE id = 2");
    scenario.sync();
    scenario.assertSame("SELECT * FROM t");
  }

  @Test
  @OnlyOn(ServerVersion.POSTGRES_18_OR_LATER)
  void virtualColumnsAreNeverPublishedUnderAFullIdentity() throws Exception {
    source.execute(
        "CREATE TABLE t (id int PRIMARY KEY, n int, g int GENERATED ALWAYS AS (n * 2) VIRTUAL,"
            + " s int GENERATED ALWAYS AS (n * 3) STORED)",
        "ALTER TABLE t REPLICA IDENTITY FULL",
        "INSERT INTO t VALUES (1, 1)",
        "CREATE TABLE keyless AS SELECT 1 AS n",
        "ALTER TABLE keyless REPLICA IDENTITY FULL");
    scenario.wholeJob();
    Outcome refusal = scenario.run().refused("virtual generated columns [g]");
    source.execute("UPDATE t SET n = 2");
    source.execute(refusal.remedies());
    scenario.sync();
    source.execute("UPDATE t SET n = 3");
    scenario.sync();
    scenario.assertSame("SELECT * FROM t");

    source.execute("ALTER TABLE keyless ADD v int GENERATED ALWAYS AS (n * 2) VIRTUAL");
    assertThat(scenario.run().failed("out of its publication", "Give it a primary key").remedies())
        .isEmpty();
    source.execute("UPDATE keyless SET n = 2");
  }
}
