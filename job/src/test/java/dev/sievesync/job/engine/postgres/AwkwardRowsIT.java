package dev.sievesync.job.engine.postgres;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sievesync.job.engine.jdbc.Sql;
import dev.sievesync.job.testing.MySqlTestEngine;
import dev.sievesync.job.testing.OnlyOn;
import dev.sievesync.job.testing.PostgresTestEngine;
import dev.sievesync.job.testing.ServerVersion;
import dev.sievesync.job.testing.Stories;
import java.sql.Connection;
import java.util.Random;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;

/** Rows and names that a PostgreSQL at either end has trouble with. */
class AwkwardRowsIT {
  @Nested
  class FromMySql extends Stories {
    FromMySql() {
      super(new MySqlTestEngine(), new PostgresTestEngine());
    }

    @Test
    void namesThatPostgresKeepsToItselfAreRefusedUntilTheyAreChanged() throws Exception {
      source.execute(
          "CREATE TABLE t (id int PRIMARY KEY, xmin int, ctid int, XMAX int, oid int)",
          "INSERT INTO t VALUES (1, 2, 3, 4, 5)");
      scenario.objects("[{DBName: %s, NewSchemaName: pg_shop}]".formatted(source.namespace));
      scenario.command("validate").refused("3 problems", "\"xmin\"", "\"ctid\"", "\"pg_shop\"");
      scenario.job(
          """
          TableIncludes: [{TableName: t, ColumnIncludes: [{ColumnName: id}, {ColumnName: xmin, NewColumnName: x_min},
            {ColumnName: XMAX}, {ColumnName: oid}]}]\
          """);
      scenario.sync();
      scenario.assertSame("SELECT id, xmin, XMAX, oid FROM t", "SELECT * FROM t");
    }

    /** Oracle MySQL has no unique index on a whole TEXT. */
    @Test
    @OnlyOn(ServerVersion.MARIADB)
    void aKeyThatIsTooLongForAnIndexStopsTheJobUntilAnotherIsNamed() throws Exception {
      source.execute("CREATE TABLE t (k text NOT NULL UNIQUE, n int NOT NULL)");
      source.update(
          "INSERT INTO t VALUES ('short', 1), (?, 2)",
          new Random(1).ints(6_000, 'a', 'z').mapToObj(Character::toString).collect(joining()));
      scenario.wholeJob();
      scenario.run().failed(source.namespace + ".t", "the row with k = ", "with PrimaryKey");

      scenario.job("TableIncludes: [{TableName: t, PrimaryKey: n}]");
      scenario.sync();
      scenario.assertSame("SELECT * FROM t");
    }
  }

  @Nested
  class FromPostgres extends Stories {
    FromPostgres() {
      super(new PostgresTestEngine(), new PostgresTestEngine());
    }

    @Test
    void bytesThatAreNotUtf8StopTheJobAtTheirRowOnlyIfTheyAreWanted() throws Exception {
      try (Connection legacy = databaseIn("SQL_ASCII")) {
        Sql.execute(legacy, "INSERT INTO t VALUES (1, 'café', E'\\xE9'), (7, E'caf\\xE9', '')");
        scenario.run().failed(".public.t", "\"name\" of the row with id = 7", "run again");
        Sql.execute(legacy, "UPDATE t SET name = 'café' WHERE id = 7");
        scenario.sync();
        Sql.execute(legacy, "INSERT INTO t VALUES (2, '\uFFFD 订单', E'\\xE9')");
        assertThat(scenario.run().succeeded().output()).doesNotContain("copied again");
        Sql.execute(legacy, "INSERT INTO t VALUES (100, E'\\xE9', ''), (8, E'\\xE9', '')");
        scenario.run().failed("\"name\" of the row with id = 8");
        Sql.execute(legacy, "DELETE FROM t WHERE id = 8");
        scenario.sync();
        assertThat(destination.rows("SELECT * FROM t ORDER BY id"))
            .hasSize(3)
            .isEqualTo(
                Sql.strings(legacy, "SELECT id || '|' || name FROM t WHERE id < 100 ORDER BY id"));
      }
    }

    @Test
    void aByteWithNoCharacterIsNamedByItsRow() throws Exception {
      try (Connection legacy = databaseIn("WIN1252")) {
        scenario.sync();
        Sql.execute(legacy, "INSERT INTO t VALUES (1, 'café', ''), (7, E'\\x81', '')");
        scenario.run().failed(".public.t", "\"name\" of the row with id = 7", "sievesync drop");
      }
    }

    private Connection databaseIn(String encoding) throws Exception {
      source.execute(
          "CREATE DATABASE %s TEMPLATE template0 ENCODING '%s'"
              .formatted(source.namespace, encoding));
      scenario.objects(
          """
          [{DBName: %s, SchemaName: public, NewSchemaName: %s, TableIncludes: [
            {TableName: t, FilterCondition: "id < 100", ColumnExcludes: [{ColumnName: note}]}]}]\
          """
              .formatted(source.namespace, destination.namespace));
      return Sql.setUp(
          source.server.connect(source.namespace),
          "CREATE TABLE t (id int PRIMARY KEY, name text, note text)");
    }

    @Test
    @OnlyOn(ServerVersion.POSTGRES_18_OR_LATER)
    void nullsUnderAConstraintThatIsNotValidAreCopied() throws Exception {
      source.execute(
          "CREATE TABLE t (id int PRIMARY KEY, n int)",
          "INSERT INTO t VALUES (1, NULL), (2, 2)",
          "ALTER TABLE t ADD NOT NULL n NOT VALID",
          "CREATE TABLE no_key (n int UNIQUE)",
          "INSERT INTO no_key VALUES (NULL), (NULL), (1)",
          "ALTER TABLE no_key ADD NOT NULL n NOT VALID, REPLICA IDENTITY FULL");
      scenario.wholeJob();
      scenario.sync();
      scenario.assertSame("SELECT * FROM t");
      scenario.assertSame("SELECT * FROM no_key");
    }
  }
}
