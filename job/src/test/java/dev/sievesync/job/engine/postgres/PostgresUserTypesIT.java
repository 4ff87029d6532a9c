package dev.sievesync.job.engine.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sievesync.job.testing.JobProcess;
import dev.sievesync.job.testing.PostgresTestEngine;
import dev.sievesync.job.testing.ServerVersion;
import dev.sievesync.job.testing.Stories;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Types and collations that users made, between two PostgreSQL servers. */
class PostgresUserTypesIT extends Stories {
  private static final String DECLARATIONS =
      "SELECT attname, format_type(atttypid, atttypmod), attcollation::regcollation FROM"
          + " pg_attribute WHERE attrelid = 't'::regclass AND attnum > 0";

  PostgresUserTypesIT() {
    super(new PostgresTestEngine(), new PostgresTestEngine());
  }

  @Test
  void typesAreMadeInOrderAndKeepTheirNames() throws Exception {
    String other = source.namespace + "_types";
    source.execute(
        "CREATE SCHEMA " + other,
        "CREATE EXTENSION IF NOT EXISTS citext SCHEMA public",
        "CREATE EXTENSION IF NOT EXISTS hstore SCHEMA public",
        "CREATE COLLATION blind (provider = icu, locale = 'und-u-ks-level2', deterministic ="
            + " false)",
        "CREATE COLLATION bytes (locale = 'C')",
        "CREATE TYPE \"Mood $$\" AS ENUM ('sad', 'it''s')",
        "CREATE FUNCTION small(int) RETURNS boolean LANGUAGE sql AS 'SELECT $1 < 10'",
        "CREATE DOMAIN " + other + ".digit AS int NOT NULL CHECK (small(VALUE))",
        "CREATE TYPE pair AS (a "
            + other
            + ".digit, \"b c\" \"Mood $$\"[], d varchar(3) COLLATE bytes)",
        "CREATE DOMAIN pairs AS pair[]",
        "CREATE TYPE span AS RANGE (subtype = float8)"
            + (ServerVersion.POSTGRES_14_OR_LATER.isUnderTest()
                ? ""
                : "; CREATE DOMAIN span_multirange AS text"),
        "CREATE TABLE t (k \"Mood $$\", b text COLLATE bytes, n "
            + other
            + ".digit, p pairs, s span, m span_multirange, c public.citext, h public.hstore[], i"
            + " text COLLATE blind, e varchar(5) COLLATE \"en-x-icu\", PRIMARY KEY (k, b))",
        "CREATE TABLE u (p pair PRIMARY KEY, r regclass)",
        "INSERT INTO u VALUES ('(1,{sad},x)', 't')");
    String insert =
        "INSERT INTO t VALUES ('it''s', '%s', 7, ARRAY['(1,{sad},x)'::pair], '[1,2)',"
            + " '{[1,2),[3,4]}', 'Ab', '{a=>1}', 'É', 'e')";
    source.execute(
        insert.formatted("a"), "ALTER DOMAIN " + other + ".digit ADD CHECK (VALUE <> 7) NOT VALID");
    scenario.wholeJob();
    String plan =
        scenario
            .command("validate")
            .succeeded(
                "CREATE TYPE " + destination.namespace + ".pair AS",
                "\"r\" is text in place of regclass")
            .output();
    scenario.sync();
    source.execute("UPDATE t SET b = 'b', c = 'aB'");
    assertThat(scenario.run().succeeded().output()).doesNotContain("copied again");

    scenario.assertSame("SELECT t::text FROM t");
    scenario.assertSame(DECLARATIONS);
    scenario.assertSame("SELECT p::text FROM u");
    scenario.command("verify").succeeded();
    // What a set-up that was killed has run, the next one runs again.
    destination.execute(plan.substring(plan.indexOf("  DO $"), plan.indexOf("  CREATE TABLE")));
  }

  @Test
  void changesToEnumsAndCompositesAreFollowed() throws Exception {
    source.execute(
        "CREATE TYPE mood AS ENUM ('sad', 'fine')",
        "CREATE TYPE pair AS (a int, b text, c mood)",
        "CREATE TABLE t (id int PRIMARY KEY, m mood, p pair)",
        "CREATE TABLE u (id int PRIMARY KEY, p pair[])",
        "INSERT INTO t VALUES (1, 'sad', '(1,x,fine)')",
        "INSERT INTO u VALUES (1, ARRAY['(1,x,sad)'::pair])");
    scenario.wholeJob();
    scenario.sync();
    source.execute(
        "ALTER TYPE mood ADD VALUE 'so-so' BEFORE 'fine'",
        "ALTER TYPE mood RENAME VALUE 'sad' TO 'blue'",
        "ALTER TYPE pair RENAME ATTRIBUTE a TO z",
        "ALTER TYPE pair DROP ATTRIBUTE b, ADD ATTRIBUTE d date",
        "INSERT INTO t VALUES (2, 'so-so', '(2,blue,2020-01-01)')");
    scenario.sync();

    scenario.assertSame("SELECT to_json(t), enum_range(m) FROM t");
    scenario.assertSame("SELECT to_json(u) FROM u");
    scenario.assertSame(DECLARATIONS);
  }

  @Test
  void aLabelThatArrivesBeforeTheCatalogIsReadDoesNotStopTheJob() throws Exception {
    source.execute(
        "CREATE TYPE mood AS ENUM ('sad')", "CREATE TABLE t (id int PRIMARY KEY, m mood[])");
    scenario.wholeJob();
    try (JobProcess job = JobProcess.run(scenario)) {
      job.awaitFollowing();
      source.execute("ALTER TYPE mood ADD VALUE 'new'", "INSERT INTO t VALUES (1, '{new}')");
      job.await(() -> destination.enter().rows("SELECT m FROM t").equals(List.of("{new}")));
    }
  }

  @Test
  void aRenameInOneShardLeavesTheOthersRowsAlone() throws Exception {
    String[] shards = {source.namespace + "_1", source.namespace + "_2"};
    for (int i = 0; i < 2; i++) {
      source.execute(
          "CREATE SCHEMA " + shards[i],
          "SET search_path = " + shards[i],
          "CREATE TYPE mood AS ENUM ('sad')",
          "CREATE TABLE t (id int PRIMARY KEY, m mood)",
          "CREATE INDEX ON t (m)",
          "INSERT INTO t VALUES (" + i + ", 'sad')");
    }
    scenario.objects(
        "[{SchemaName: \"%s_[12]\", NewSchemaName: %s}]"
            .formatted(source.namespace, destination.namespace));
    scenario.sync();
    source.execute("ALTER TYPE " + shards[0] + ".mood RENAME VALUE 'sad' TO 'blue'");
    scenario.sync();

    assertThat(destination.rows("SELECT id, m, pg_typeof(m) FROM t ORDER BY id"))
        .containsExactly("0|blue|mood", "1|sad|mood");
    assertThat(
            destination.number(
                "SELECT count(*) FROM pg_index WHERE indrelid = 't'::regclass AND NOT"
                    + " indisprimary"))
        .isOne();
  }

  @Test
  void generatedColumnsServeInFiltersAndKeys() throws Exception {
    source.execute(
        "CREATE TABLE t (id int PRIMARY KEY, n int, doc jsonb, large text, twice int GENERATED"
            + " ALWAYS AS (n * 2) STORED, has boolean GENERATED ALWAYS AS (doc ? 'a?') STORED,"
            + " digest bytea GENERATED ALWAYS AS (decode(md5(large), 'hex')) STORED, third"
            + " numeric(6,2) GENERATED ALWAYS AS (n / 3.0) STORED)",
        "CREATE TABLE u (name text, k text GENERATED ALWAYS AS (upper(name)) STORED PRIMARY KEY)",
        "INSERT INTO u VALUES ('a'), ('b')");
    scenario.job(
        "TableIncludes: [{TableName: t, FilterCondition: \"twice > 4\", ColumnExcludes:"
            + " [{ColumnName: large}]}, {TableName: u}]");
    if (!ServerVersion.POSTGRES_18_OR_LATER.isUnderTest()) {
      source.execute(scenario.command("validate").refused("REPLICA IDENTITY FULL").remedies());
    }
    scenario.sync();
    source.execute(
        "INSERT INTO t SELECT n, n, '{\"a?\": 1}', (SELECT string_agg(md5(g::text || n), '') FROM"
            + " generate_series(1, 400) g) FROM generate_series(1, 200) n",
        "UPDATE t SET n = 6 - n WHERE id < 5",
        "UPDATE u SET name = 'c' WHERE name = 'a'",
        "DELETE FROM u WHERE name = 'b'");
    assertThat(scenario.run().succeeded().output()).doesNotContain("copied again");

    scenario.assertSame(
        "SELECT id, n, doc, twice, has, digest, third FROM t WHERE twice > 4", "SELECT * FROM t");
    scenario.assertSame("SELECT * FROM u");
  }

  @Test
  void aUserWithFewPrivilegesGetsStandInsAndIsToldWhatSequencesNeed() throws Exception {
    source.execute(
        "CREATE EXTENSION IF NOT EXISTS ltree SCHEMA public",
        "CREATE TABLE t (id serial PRIMARY KEY, path public.ltree)",
        "INSERT INTO t VALUES (1, 'a.b')",
        "CREATE TABLE u (id int PRIMARY KEY)",
        "INSERT INTO u VALUES (7)");
    String user = destination.namespace + "_loader";
    destination.create();
    destination.execute(
        "CREATE ROLE " + user + " LOGIN PASSWORD 'secret'",
        "CREATE SCHEMA sievesync_" + scenario.name + " AUTHORIZATION " + user,
        "GRANT ALL ON SCHEMA " + destination.namespace + " TO " + user,
        "CREATE TABLE u (id serial PRIMARY KEY)",
        "GRANT ALL ON u TO " + user);
    scenario.destinationLogin(destination.url(), user, "secret");
    scenario.wholeJob("mode: full");
    destination.execute(scenario.command("validate").refused("u_id_seq").remedies());

    scenario.run().succeeded("lacks the extension ltree");
    scenario.assertSame("SELECT * FROM t");
    assertThat(destination.number("SELECT nextval('u_id_seq')")).isEqualTo(8);
  }
}
