package dev.sievesync.job.engine;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sievesync.job.engine.jdbc.Sql;
import dev.sievesync.job.support.Digest;
import dev.sievesync.job.testing.AlsoOnNewest;
import dev.sievesync.job.testing.JobProcess;
import dev.sievesync.job.testing.MySqlTestEngine;
import dev.sievesync.job.testing.Patience;
import dev.sievesync.job.testing.PostgresTestEngine;
import dev.sievesync.job.testing.ServerVersion;
import dev.sievesync.job.testing.Side;
import dev.sievesync.job.testing.Stories;
import dev.sievesync.job.testing.WaitingStatement;
import dev.sievesync.udf.row.TableName;
import java.sql.Connection;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;

/**
 * What makes a destination ready for an application: its indexes, sequences and auto-increments.
 */
class IndexesAndCountersIT {
  private static final String LARGE =
      "(SELECT string_agg(md5(g::text), '') FROM generate_series(1, 400) g)";
  private static final String POSTGRES_INDEXES =
      "SELECT substring(indexdef FROM 'USING (.*)') FROM pg_indexes WHERE schemaname ="
          + " current_schema AND indexdef NOT LIKE 'CREATE UNIQUE%'";
  private static final String MYSQL_INDEXES =
      "SELECT concat(index_type, ' ', group_concat(column_name, coalesce(concat('(', sub_part,"
          + " ')'), '') ORDER BY seq_in_index)) FROM information_schema.statistics WHERE"
          + " table_schema = database() AND non_unique GROUP BY table_name, index_name";
  private static final String RENAMING =
      "TableIncludes: [{TableName: t, ColumnIncludes: [{ColumnName: id}, {ColumnName: a,"
          + " NewColumnName: A b}, {ColumnName: code}, {ColumnName: body}]}]";

  private static void createInPostgres(Side source) {
    source.execute(
        "CREATE EXTENSION IF NOT EXISTS pg_trgm SCHEMA public",
        "CREATE TABLE t (id serial PRIMARY KEY, a int, code varchar(20) UNIQUE, body text, secret"
            + " int UNIQUE)",
        "CREATE INDEX ON t (a DESC, secret)",
        "CREATE INDEX both_long ON t (code, body)",
        "CREATE INDEX lowered ON t (lower(code)) WHERE a > 0",
        "CREATE INDEX trigrams ON t USING gin (body public.gin_trgm_ops)",
        "INSERT INTO t VALUES (41, 1, 'x', 'y', 1)");
  }

  private static void createInMySql(Side source) {
    source.execute(
        "CREATE TABLE t (id bigint unsigned AUTO_INCREMENT PRIMARY KEY, a int, code varchar(20)"
            + " UNIQUE, body text, secret int UNIQUE, KEY (a, secret), KEY (body(10)), FULLTEXT"
            + " words (body))",
        "INSERT INTO t VALUES (41, 1, 'x', 'y', 1)");
  }

  private static void assertNextId(Side destination, long expected) {
    destination.execute("INSERT INTO t (code) VALUES ('new')");
    assertThat(destination.number("SELECT id FROM t WHERE code = 'new'")).isEqualTo(expected);
  }

  @Nested
  class PostgresToPostgres extends Stories {
    PostgresToPostgres() {
      super(new PostgresTestEngine(), new PostgresTestEngine());
    }

    @Test
    void indexesFollowRenamesAndRetypesAndAreBuiltOnce() throws Exception {
      createInPostgres(source);
      scenario.job(RENAMING);
      scenario.run().succeeded("t_secret_key is not built");
      List<String> always =
          List.of("btree (code)", "btree (code, body)", "gin (body gin_trgm_ops)");
      assertThat(indexes())
          .containsAll(always)
          .contains("btree (\"A b\" DESC)", "btree (lower((code)::text)) WHERE (\"A b\" > 0)")
          .hasSize(5);

      source.execute(
          "DROP INDEX lowered, t_a_secret_idx",
          "ALTER TABLE t ALTER a TYPE json USING to_json(a)",
          "ALTER TABLE t ALTER id TYPE numeric");
      scenario.sync();
      assertThat(indexes()).containsExactlyInAnyOrderElementsOf(always);
      assertNextId(destination, 42);
    }

    @Test
    void anIndexGivesWayToARowThatItWouldRefuse() throws Exception {
      source.execute("CREATE TABLE t (id int PRIMARY KEY, n int UNIQUE, body text)");
      source.execute("CREATE INDEX bodies ON t (body)");
      scenario.wholeJob();
      try (JobProcess job = JobProcess.run(scenario)) {
        job.awaitFollowing();
        job.await(() -> indexes().size() == 2);
        source.execute("DROP INDEX bodies", "INSERT INTO t VALUES (1, 1, " + LARGE + ")");
        job.await(() -> destination.number("SELECT count(*) FROM t") == 1);
      }
      assertThat(indexes()).containsExactly("btree (n)");
    }

    @Test
    void aBuildInTheBackgroundIsDoneAgainAfterTruncationDdlAndAKill() throws Exception {
      source.execute(
          "CREATE TABLE t (id int PRIMARY KEY, a int, b int)",
          "CREATE TABLE other (id int PRIMARY KEY)",
          "CREATE INDEX old ON t (b)",
          "INSERT INTO t VALUES (1, 1, 1)");
      scenario.wholeJob();
      String invalid =
          "SELECT count(*) FROM pg_index WHERE indrelid = 't'::regclass AND NOT indisvalid";
      try (JobProcess job = JobProcess.run(scenario)) {
        job.awaitFollowing();
        job.await(() -> indexes().size() == 1);
        // A concurrent build waits for this snapshot to end.
        Connection reader = destination.connect();
        Sql.execute(reader, "BEGIN ISOLATION LEVEL REPEATABLE READ", "SELECT * FROM other");
        source.execute("CREATE INDEX new ON t (a)");
        job.await(() -> destination.number(invalid) == 1);
        source.execute("INSERT INTO t VALUES (2, 2, 2)");
        scenario.awaitSame("SELECT * FROM t", "SELECT * FROM t");
        source.execute("ALTER TABLE t RENAME b TO c", "ALTER TABLE t ADD d int DEFAULT 4");
        scenario.awaitSame("SELECT * FROM t", "SELECT * FROM t");
        job.await(
            () ->
                destination.number(
                        "SELECT count(*) FROM pg_stat_progress_create_index WHERE relid ="
                            + " 't'::regclass")
                    == 1);
        source.execute("TRUNCATE t", "INSERT INTO t VALUES (3, 3, 3)");
        scenario.awaitSame("SELECT * FROM t", "SELECT * FROM t");
        Sql.execute(reader, "COMMIT");
        job.await(
            () ->
                Set.copyOf(indexes()).equals(Set.of("btree (a)", "btree (c)"))
                    && destination.number(invalid) == 0);

        Sql.execute(reader, "BEGIN ISOLATION LEVEL REPEATABLE READ", "SELECT * FROM other");
        source.execute("CREATE INDEX last ON t (d)");
        job.await(() -> destination.number(invalid) == 1);
        job.kill();
      }
      // The server is still at work on the killed run's build.
      scenario.sync();
      assertThat(indexes()).containsExactlyInAnyOrder("btree (a)", "btree (c)", "btree (d)");
      assertThat(destination.number(invalid)).isZero();
    }

    @Test
    void theUsersTableGetsNoIndexAndItsSequencesNeverGoBack() throws Exception {
      source.execute(
          "CREATE TABLE t (id int PRIMARY KEY, n int UNIQUE, code text)",
          "INSERT INTO t VALUES (41, 5)");
      destination.create();
      destination.execute(
          "CREATE SEQUENCE ahead START 100",
          "CREATE TABLE t (id int GENERATED ALWAYS AS IDENTITY PRIMARY KEY, n int DEFAULT"
              + " nextval('ahead'), code text)");
      scenario.wholeJob("mode: full");
      scenario.sync();

      assertThat(indexes()).isEmpty();
      assertThat(destination.rows("INSERT INTO t DEFAULT VALUES RETURNING id, n"))
          .containsExactly("42|100");
    }

    private List<String> indexes() {
      return destination.enter().rows(POSTGRES_INDEXES).stream()
          .map(index -> index.replace("public.", ""))
          .toList();
    }
  }

  @Nested
  class PostgresToMySql extends Stories {
    PostgresToMySql() {
      super(new PostgresTestEngine(), new MySqlTestEngine());
    }

    @Test
    void longValuesAreIndexedByTheirStart() throws Exception {
      createInPostgres(source);
      scenario.job(RENAMING, "mode: full");
      scenario.run().succeeded("trigrams is not built", "lowered is not built");

      assertThat(destination.enter().rows(MYSQL_INDEXES))
          .containsExactlyInAnyOrder("BTREE A b", "BTREE code", "BTREE code,body(255)");
      assertNextId(destination, 42);
    }

    @Test
    void aSerialOutsideTheKeyCountsToo() throws Exception {
      source.execute(
          "CREATE TABLE t (code varchar(5) PRIMARY KEY, id serial)",
          "INSERT INTO t VALUES ('a', 0), ('b', 41)");
      scenario.wholeJob();
      scenario.sync();

      scenario.assertSame("SELECT * FROM t");
      assertNextId(destination, 42);
    }
  }

  @Nested
  class MySqlToPostgres extends Stories {
    MySqlToPostgres() {
      super(new MySqlTestEngine(), new PostgresTestEngine());
    }

    @Test
    void noIndexRefusesALongValue() throws Exception {
      createInMySql(source);
      scenario.job(RENAMING);
      scenario.run().succeeded("words is not built", "is a hash index");
      source.execute(
          "SET group_concat_max_len = 100000",
          "INSERT INTO t (id, body) SELECT 50, group_concat(sha2(n, 256)) FROM "
              + source.engine.series(200));
      scenario.sync();

      scenario.assertSame("SELECT id, body FROM t");
      assertThat(destination.rows(POSTGRES_INDEXES))
          .containsExactlyInAnyOrder("btree (\"A b\")", "btree (code)", "hash (body)");
      assertNextId(destination, 51);
    }
  }

  @Nested
  class MySqlToMySql extends Stories {
    MySqlToMySql() {
      super(new MySqlTestEngine(), new MySqlTestEngine());
    }

    @Test
    void aRunningJobFollowsIndexesAndAWidenedKeyStillCounts() throws Exception {
      source.execute(
          "CREATE TABLE t (id int AUTO_INCREMENT PRIMARY KEY, a int, code varchar(20), KEY old"
              + " (a))",
          "INSERT INTO t VALUES (41, 1, 'x')");
      scenario.wholeJob();
      try (JobProcess job = JobProcess.run(scenario)) {
        job.awaitFollowing();
        source.execute("DROP INDEX old ON t", "CREATE INDEX new ON t (code)");
        job.await(() -> destination.enter().rows(MYSQL_INDEXES).equals(List.of("BTREE code")));
        source.execute(
            "ALTER TABLE t MODIFY id bigint NOT NULL AUTO_INCREMENT",
            "INSERT INTO t VALUES (5000000000, 2, 'y')");
        scenario.awaitSame("SELECT * FROM t", "SELECT * FROM t");
        assertNextId(destination, 5_000_000_001L);
      }
    }

    @Test
    @AlsoOnNewest
    void ddlStopsTheBuildOfItsOwnTableAlone() throws Exception {
      source.execute("CREATE TABLE t (id int PRIMARY KEY)", "INSERT INTO t VALUES (1)");
      scenario.wholeJob();
      scenario.sync();
      source.execute("ALTER TABLE t ADD n int DEFAULT 2");

      // They stand for the builds that a killed run has left at work.
      try (WaitingStatement own = new WaitingStatement(destination, buildComment("t"));
          WaitingStatement other = new WaitingStatement(destination, buildComment("other"))) {
        scenario.sync();

        scenario.assertSame("SELECT * FROM t");
        Patience.await().until(() -> !own.isRunning());
        assertThat(other.isRunning()).isTrue();
      }
    }

    private String buildComment(String table) {
      TableName name = new TableName("", destination.namespace, table);
      return "/* sievesync index " + Digest.of(scenario.name, name.id()) + " */";
    }

    @Test
    void indexesAndTheCounterOutliveACopy() throws Exception {
      createInMySql(source);
      scenario.job(RENAMING);
      scenario.sync();
      // Only MariaDB can keep a value of that length unique.
      source.execute(
          "ALTER TABLE t MODIFY code varchar(2000)"
              + (ServerVersion.MARIADB.isUnderTest()
                  ? ""
                  : ", DROP INDEX code, ADD UNIQUE (code(768))"));
      scenario.sync();

      assertThat(destination.rows(MYSQL_INDEXES))
          .containsExactlyInAnyOrder(
              "BTREE A b", "BTREE code(768)", "BTREE body(10)", "FULLTEXT body");
      assertNextId(destination, 42);
    }
  }
}
