package dev.sievesync.job.relational.plan;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.sievesync.job.engine.jdbc.Sql;
import dev.sievesync.job.testing.JobProcess;
import dev.sievesync.job.testing.MySqlTestEngine;
import dev.sievesync.job.testing.Outcome;
import dev.sievesync.job.testing.Patience;
import dev.sievesync.job.testing.PostgresTestEngine;
import dev.sievesync.job.testing.Scenario;
import dev.sievesync.job.testing.Stories;
import java.io.IOException;
import java.sql.Connection;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;

/** A new table that has a problem waits until that is mended, and the others go on. */
class HeldTablesIT {
  @Nested
  class FromMySql extends Stories {
    private static final String SHARDS = "SELECT * FROM shard_1 UNION SELECT * FROM shard_2";

    FromMySql() {
      super(new MySqlTestEngine(), new PostgresTestEngine());
    }

    private void job(String more) throws IOException {
      scenario.job(
          "TableIncludes: [{TableName: 'shard_.*', NewTableName: shards}, {TableName: 'log_.*',"
              + " FilterCondition: 'level > 1'}, {TableName: '.*_raw'}, %s]".formatted(more));
    }

    @Test
    void newTablesWithProblemsAreHeldAndJoinOnceMended() throws Exception {
      source.execute(
          "CREATE TABLE shard_1 (id int PRIMARY KEY, n int)",
          "INSERT INTO shard_1 VALUES (1, 1)",
          "CREATE TABLE log_1 (moment int PRIMARY KEY, level int)",
          "CREATE TABLE a_raw (a int PRIMARY KEY)",
          "CREATE TABLE old (code int PRIMARY KEY)");
      job("");
      try (JobProcess job = JobProcess.run(scenario)) {
        job.awaitFollowing();
        destination
            .enter()
            .execute("CREATE TABLE b_raw (b int PRIMARY KEY)", "INSERT INTO b_raw VALUES (9)");
        source.execute(
            "CREATE TABLE shard_0 (id int PRIMARY KEY, n int, extra int)",
            "CREATE TABLE shard_2 LIKE shard_1",
            "CREATE TABLE log_2 (line int PRIMARY KEY)",
            "CREATE TABLE b_raw (b int PRIMARY KEY)",
            "CREATE TABLE c_raw (c int) ENGINE=MyISAM",
            "CREATE TABLE log_raw (disputed int PRIMARY KEY)",
            "INSERT INTO shard_0 VALUES (0, 0, 0)",
            "INSERT INTO shard_1 VALUES (3, 3)",
            "INSERT INTO shard_2 VALUES (2, 2)",
            "INSERT INTO log_2 VALUES (1), (2)",
            "INSERT INTO b_raw VALUES (1)",
            "INSERT INTO c_raw VALUES (1)");
        job.await(() -> held(scenario).size() == 5);
        scenario.awaitSame(SHARDS, "SELECT * FROM shards");
        Map<String, String> held = held(scenario);
        assertThat(held).containsOnlyKeys("shard_0", "log_2", "b_raw", "c_raw", "log_raw");
        assertThat(held.get("log_2")).contains("FilterCondition", "level");
        assertThat(held.get("b_raw")).contains("already has rows | Set `existing: replace`");
        assertThat(held.get("c_raw")).contains("is not InnoDB", "| Add a key");
        assertThat(held.get("log_raw")).contains("disagree");
        scenario.command("validate").succeeded("shard_0 is held");
        scenario.command("verify").succeeded("shard_0 is held");

        destination.execute("DELETE FROM b_raw");
        source.execute(
            "ALTER TABLE shard_0 DROP COLUMN extra",
            "ALTER TABLE log_2 ADD level int DEFAULT (line)");
        job.await(() -> held(scenario).size() == 2);
        scenario.awaitSame(SHARDS + " UNION SELECT * FROM shard_0", "SELECT * FROM shards");
        scenario.awaitSame("SELECT * FROM log_2 WHERE level > 1", "SELECT * FROM log_2");
        scenario.awaitSame("SELECT * FROM b_raw", "SELECT * FROM b_raw");
        assertThat(job.output()).doesNotContain("for another reason");
      }
      scenario.run().failed("c_raw is held", "ENGINE=InnoDB", "log_raw is held");

      // A mistake in the file is still refused.
      job("{TableName: old, FilterCondition: 'nothing = 1'}");
      scenario.run().refused("old: FilterCondition");
      job("{TableName: log_raw, FilterCondition: 'nothing = 1'}");
      scenario.run().refused("log_raw: FilterCondition");
    }
  }

  @Nested
  class FromPostgres extends Stories {
    FromPostgres() {
      super(new PostgresTestEngine(), new MySqlTestEngine());
    }

    @Test
    void tablesThatMayNotBePublishedAreHeldAndStayWritable() throws Exception {
      String user = source.namespace;
      source.execute(
          "CREATE ROLE %s LOGIN REPLICATION PASSWORD 'secret'".formatted(user),
          "GRANT CREATE ON DATABASE %s TO %s".formatted(source.catalog, user),
          "GRANT USAGE ON SCHEMA %s TO %s".formatted(source.namespace, user),
          "CREATE TABLE t (id int PRIMARY KEY, n int)",
          "INSERT INTO t VALUES (1, 1)",
          "CREATE TABLE lapsing (id int PRIMARY KEY, m int)",
          "INSERT INTO lapsing VALUES (1, 1), (2, 2)",
          "ALTER TABLE t OWNER TO " + user,
          "ALTER TABLE lapsing OWNER TO " + user);
      scenario.sourceLogin(source.url(), user, "secret");
      scenario.wholeJob();
      try (JobProcess job = JobProcess.run(scenario)) {
        job.awaitFollowing();
        source.execute(
            "CREATE TABLE keyless AS SELECT 1 AS n; ALTER TABLE keyless OWNER TO " + user,
            "CREATE TABLE others (id int PRIMARY KEY); INSERT INTO others VALUES (1)",
            "ALTER TABLE lapsing REPLICA IDENTITY NOTHING");
        job.await(() -> held(scenario).size() == 3);
        source.execute(
            "UPDATE keyless SET n = 2", "DELETE FROM lapsing WHERE id = 1", "UPDATE t SET n = 2");
        scenario.awaitSame("SELECT * FROM t", "SELECT * FROM t");
        assertThat(held(scenario).get("keyless")).contains("old values", "| Run: ALTER TABLE");
        assertThat(held(scenario).get("others")).contains("may not read", "| Run: GRANT");

        source.execute(new Outcome(0, String.join("\n", held(scenario).values())).remedies());
        job.await(() -> held(scenario).size() == 1);
        job.await(() -> held(scenario).getOrDefault("others", "").contains("must own it"));
        source.execute("UPDATE keyless SET n = 3");
        for (String table : List.of("keyless", "lapsing")) {
          scenario.awaitSame("SELECT * FROM " + table, "SELECT * FROM " + table);
        }
      }
      source.execute(scenario.run().failed("others is held", "ADD TABLE").remedies().get(0));
      source.execute("INSERT INTO others VALUES (2)");
      scenario.sync();
      scenario.assertSame("SELECT * FROM others");
    }

    @Test
    void aFailureThatPassesHoldsNoTable() throws Exception {
      source.execute("CREATE TABLE t (id int PRIMARY KEY)");
      scenario.wholeJob();
      scenario.sync();
      source.execute("CREATE TABLE busy (code int PRIMARY KEY)");
      CompletableFuture<Outcome> validation;
      try (Connection locker = source.connect()) {
        Sql.execute(locker, "BEGIN", "LOCK TABLE %s.busy".formatted(source.namespace));
        validation = CompletableFuture.supplyAsync(() -> scenario.command("validate"));
        String cancel =
            "SELECT pg_cancel_backend(pid) FROM pg_locks WHERE relation = 'busy'::regclass AND NOT"
                + " granted";
        Patience.await().until(() -> !source.rows(cancel).isEmpty());
      }
      assertThat(validation.get().refused("canceling statement").output()).doesNotContain("held");
    }
  }

  /** By table, what {@code status --json} gives: "reason | remedy". */
  private static Map<String, String> held(Scenario scenario) throws IOException {
    Map<String, String> held = new TreeMap<>();
    String json = scenario.command("status", "--json").succeeded().output();
    for (JsonNode table : new ObjectMapper().readTree(json).get("tables")) {
      if (table.get("phase").asText().equals("held")) {
        held.put(
            table.get("source").asText().replaceFirst(".*\\.", ""),
            table.get("reason").asText() + " | " + table.get("remedy").asText());
      }
    }
    return held;
  }
}
