package dev.sievesync.job.engine.postgres;

import static java.util.stream.Collectors.joining;

import dev.sievesync.job.testing.MySqlTestEngine;
import dev.sievesync.job.testing.OnlyOn;
import dev.sievesync.job.testing.PostgresTestEngine;
import dev.sievesync.job.testing.ServerVersion;
import dev.sievesync.job.testing.Stories;
import java.util.Random;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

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
    @ParameterizedTest
    @ValueSource(ints = {6_000, 12_000})
    @OnlyOn(ServerVersion.MARIADB)
    void aKeyThatIsTooLongForAnIndexStopsTheJobUntilAnotherIsNamed(int length) throws Exception {
      source.execute("CREATE TABLE t (k text NOT NULL UNIQUE, n int NOT NULL)");
      source.update(
          "INSERT INTO t VALUES ('short', 1), (?, 2)",
          new Random(1).ints(length, 'a', 'z').mapToObj(Character::toString).collect(joining()));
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
