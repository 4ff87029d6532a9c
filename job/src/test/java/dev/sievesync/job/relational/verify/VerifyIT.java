package dev.sievesync.job.relational.verify;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sievesync.job.testing.MySqlTestEngine;
import dev.sievesync.job.testing.PostgresTestEngine;
import dev.sievesync.job.testing.Stories;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** {@code verify} where the destination or the job is not as a plain run leaves them. */
class VerifyIT extends Stories {
  VerifyIT() {
    super(new PostgresTestEngine(), new MySqlTestEngine());
  }

  @BeforeEach
  void createTable() {
    source.execute(
        "CREATE TABLE t (id int PRIMARY KEY, n int)",
        "INSERT INTO t VALUES (1, 1), (2, 2), (3, 3)");
  }

  @Test
  void aRepairKeepsRowsThatTheJobDidNotWrite() throws Exception {
    destination.create();
    destination.execute(
        "CREATE TABLE t (id int PRIMARY KEY, n int)", "INSERT INTO t VALUES (9, 9)");
    scenario.wholeJob("existing: merge");
    scenario.sync();
    destination.execute("UPDATE t SET n = 0 WHERE id = 1");
    source.execute("DELETE FROM t WHERE id = 2");

    scenario
        .command("verify", "--repair")
        .failed("others may differ", "were kept", "Found 3 differences; 1 left");

    assertThat(destination.rows("SELECT * FROM t ORDER BY id"))
        .containsExactly("1|1", "3|3", "9|9");
  }

  @Test
  void aRepairKeepsTheRowsOfAShardThatLeft() throws Exception {
    source.execute("CREATE TABLE u (id int PRIMARY KEY, n int)", "INSERT INTO u VALUES (9, 9)");
    scenario.job("TableIncludes: [{TableName: '[tu]', NewTableName: t}]");
    scenario.sync();
    scenario.job("TableIncludes: [{TableName: t}]");
    scenario
        .command("verify", "--repair")
        .failed("Nothing was repaired", "Run it until it has caught up");
    scenario.sync();

    scenario.command("verify", "--repair").failed("were kept");

    assertThat(destination.number("SELECT count(*) FROM t")).isEqualTo(4);
  }

  @Test
  void aMissingTableOrColumnDiffersAndNoBookkeepingIsNeeded() throws Exception {
    scenario.wholeJob("mode: full");
    scenario.command("verify").failed("does not exist", "Found 3 differences");
    scenario.sync();
    destination.execute("UPDATE t SET n = 7 WHERE id = 3");
    scenario.command("verify", "--repair").succeeded("Repaired 1 difference.");
    scenario.command("drop").succeeded();
    scenario.command("verify").succeeded();

    destination.execute("ALTER TABLE t DROP COLUMN n");

    scenario
        .command("verify")
        .failed("lacks the columns [n]", "n: 1 at the source, \"(no such column)\"");
  }

  @Test
  void aKeyThatTheSourceCannotEvenLookForIsExtra() throws Exception {
    source.execute(
        "CREATE TABLE u (id uuid PRIMARY KEY)", "INSERT INTO u VALUES (gen_random_uuid())");
    scenario.wholeJob();
    scenario.sync();
    destination.execute("INSERT INTO u VALUES ('no uuid')");

    scenario.command("verify", "--repair").succeeded("extra      id = \"no uuid\"");

    scenario.assertSame("SELECT * FROM u");
  }

  @Test
  void aFilterInTheServersZoneRaisesNoAlarmOverInstantsInAnArray() throws Exception {
    source.execute(
        "CREATE TYPE visit AS (at timestamptz)",
        "CREATE TABLE u (id int PRIMARY KEY, at timestamptz, times timestamptz[], visit visit)",
        "INSERT INTO u VALUES (1, now(), ARRAY[now()], ROW(now())), (3, now(), NULL, NULL)");
    scenario.job("TableIncludes: [{TableName: u, FilterCondition: \"at > '2020-01-01'\"}]");
    scenario.sync();
    source.execute("INSERT INTO u SELECT 2, at, times, visit FROM u WHERE id = 1");
    scenario.sync();

    scenario.assertSame(
        "SELECT id, times::text, visit::text FROM u", "SELECT id, times, visit FROM u");

    scenario.command("verify").succeeded();
  }
}
