package dev.sievesync.job.relational;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sievesync.job.testing.JobProcess;
import dev.sievesync.job.testing.MySqlTestEngine;
import dev.sievesync.job.testing.PostgresTestEngine;
import dev.sievesync.job.testing.Scenario;
import dev.sievesync.job.testing.Side;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** A row stops the job for as long as the source has it, and no longer. */
@Timeout(value = 3, unit = TimeUnit.MINUTES)
class MendedRowsIT {
  private static final String MEND = "at the source and run again";
  private static final String ALL = "SELECT * FROM t";

  private static final int ROWS = Integer.getInteger("sievesync.mendedRows", 600);

  @TempDir Path folder;

  @Test
  void valuesThatDoNotFit() throws Exception {
    try (Scenario scenario =
        new Scenario(new MySqlTestEngine(), new PostgresTestEngine(), folder)) {
      Side source = scenario.source;
      source.execute(
          "CREATE TABLE t (id int PRIMARY KEY, code int UNIQUE, note varchar(9))",
          "INSERT INTO t SELECT n, n, 'a' FROM " + source.engine.series(ROWS));
      scenario.job("TableIncludes: [{TableName: t, PrimaryKey: code}]");
      scenario.sync();

      source.execute("UPDATE t SET note = CASE WHEN id > 10 THEN char(0) ELSE 'b' END");
      scenario.run().failed("NUL character", MEND);
      source.execute(
          "UPDATE t SET note = 'mended' WHERE id > 12",
          "DELETE FROM t WHERE id = 11",
          "INSERT INTO t VALUES (-1, NULL, 'no key')");
      scenario.run().failed("the row with code = 12:", MEND);

      source.execute("UPDATE t SET note = 'last' WHERE id = 12");
      scenario.run().failed("its PrimaryKey is NULL", MEND);
      source.execute("UPDATE t SET code = id WHERE code IS NULL");
      scenario.sync();
      scenario.assertSame(ALL);
    }
  }

  @Test
  void valuesThatTheServerRefuses() throws Exception {
    try (Scenario scenario =
        new Scenario(new PostgresTestEngine(), new PostgresTestEngine(), folder)) {
      Side source = scenario.source;
      source.execute(
          "CREATE TABLE t (id int PRIMARY KEY, n int)",
          "INSERT INTO t SELECT n, 1 FROM " + source.engine.series(ROWS));
      scenario.destination.create();
      scenario.destination.execute("CREATE TABLE t (id int PRIMARY KEY, n int CHECK (n > 0))");
      scenario.job("TableIncludes: [{TableName: t, FilterCondition: 'n > -5'}]");
      scenario.sync();

      source.execute("UPDATE t SET n = CASE WHEN id > 1 THEN -1 ELSE 2 END");
      scenario.run().failed("check constraint", MEND);
      source.execute(
          "UPDATE t SET n = 3 WHERE id > 4",
          "DELETE FROM t WHERE id = 2",
          "UPDATE t SET n = -9 WHERE id = 3",
          "UPDATE t SET n = -2 WHERE id = 4");
      scenario.run().failed("the row with id = 4:", MEND);

      source.execute("UPDATE t SET n = 4 WHERE id = 4");
      try (JobProcess job =
          new JobProcess(Map.of(), "run", scenario.file.toString(), "--until-caught-up")) {
        job.end().succeeded();
      }
      scenario.assertSame(ALL + " WHERE n > -5", ALL);
      assertThat(folder.resolve(".sievesync/%1$s/%1$s.log".formatted(scenario.name)))
          .content()
          .containsPattern("passed over .*id = 4\\b");
    }
  }

  @Test
  void aFilterThatFails() throws Exception {
    try (Scenario scenario =
        new Scenario(new PostgresTestEngine(), new PostgresTestEngine(), folder)) {
      Side source = scenario.source;
      source.execute(
          "CREATE TABLE t (id int PRIMARY KEY, n text)",
          "INSERT INTO t SELECT n, '1' FROM " + source.engine.series(ROWS),
          "CREATE TABLE bare AS SELECT * FROM t WHERE id < 9",
          "ALTER TABLE t REPLICA IDENTITY FULL",
          "ALTER TABLE bare REPLICA IDENTITY FULL");
      scenario.job(
          "TableIncludes: [{TableName: t, FilterCondition: 'n::int > 0'}, {TableName: bare,"
              + " FilterCondition: 'n::int > 0'}]");
      scenario.sync();

      source.execute("UPDATE t SET n = CASE WHEN id > 1 THEN 'x' || id ELSE '2' END");
      scenario.run().failed("the FilterCondition fails on the row with id = ", MEND);
      source.execute(
          "UPDATE t SET n = '3' WHERE id > 3",
          "DELETE FROM t WHERE id = 2",
          "UPDATE t SET n = '-1' WHERE id = 3",
          "UPDATE bare SET n = 'x' WHERE id < 3");
      scenario.run().failed("bare", "the FilterCondition fails on a row", MEND);

      source.execute("UPDATE bare SET n = '4' WHERE id = 1", "DELETE FROM bare WHERE id = 2");
      scenario.sync();
      scenario.assertSame(ALL + " WHERE n::int > 0", ALL);
      scenario.assertSame("SELECT * FROM bare WHERE n::int > 0", "SELECT * FROM bare");
    }
  }

  @Test
  void aTableWithoutAKeyIsCopiedAgain() throws Exception {
    try (Scenario scenario =
        new Scenario(new MySqlTestEngine(), new PostgresTestEngine(), folder)) {
      Side source = scenario.source;
      source.execute(
          "CREATE TABLE t (id int, note varchar(9))",
          "INSERT INTO t VALUES (1, 'a'), (1, 'a'), (2, 'b'), (3, 'c')");
      scenario.wholeJob();
      scenario.sync();

      source.execute("UPDATE t SET note = char(0) WHERE id > 1");
      assertThat(scenario.run().failed("NUL character", MEND).output()).doesNotContain("drop");
      source.execute("UPDATE t SET note = 'mended' WHERE id = 2", "DELETE FROM t WHERE id = 3");
      scenario.sync();
      scenario.assertSame(ALL);
    }
  }

  @Test
  void aJobThatMakesNoCopyGetsPastARefusedKeyButNotPastARowWithoutOne() throws Exception {
    try (Scenario scenario =
        new Scenario(new PostgresTestEngine(), new PostgresTestEngine(), folder)) {
      Side source = scenario.source;
      source.execute(
          "CREATE TABLE t (id text NOT NULL)",
          "CREATE TABLE bare (n int)",
          "ALTER TABLE t REPLICA IDENTITY FULL",
          "ALTER TABLE bare REPLICA IDENTITY FULL");
      scenario.job(
          "TableIncludes: [{TableName: t, PrimaryKey: id}, {TableName: bare, FilterCondition: '1 /"
              + " n > 0'}]",
          "mode: incremental");
      scenario.sync();

      // The key is too long for an index, and its delete has to claim it first.
      source.execute(
          "INSERT INTO t SELECT string_agg(md5(n::text), '') FROM " + source.engine.series(200),
          "UPDATE t SET id = 'short'");
      scenario.sync();
      scenario.assertSame(ALL);

      source.execute("INSERT INTO bare VALUES (0)", "DELETE FROM bare");
      scenario.run().failed("division by zero", "sievesync drop");
    }
  }
}
