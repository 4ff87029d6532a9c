package dev.sievesync.job.contract;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sievesync.job.relational.lifecycle.Plans;
import dev.sievesync.job.testing.Capability;
import dev.sievesync.job.testing.Churn;
import dev.sievesync.job.testing.JobProcess;
import dev.sievesync.job.testing.Needs;
import dev.sievesync.job.testing.OpenTransaction;
import dev.sievesync.job.testing.Stories;
import dev.sievesync.job.testing.TestEngine;
import java.util.List;
import org.junit.jupiter.api.Test;

/** A table without a key holds each row exactly as often as the source does. */
@Needs(Capability.KEYLESS_TABLES)
abstract class KeylessStories extends Stories {
  /** The cause of a new copy, which would hide a change that was lost or repeated. */
  private static final String MISSED_ROW = "was not at the destination";

  KeylessStories(TestEngine from, TestEngine to) {
    super(from, to);
  }

  @Test
  void equalRowsAreKeptAndRowsThatOnlyLookEqualStayApart() throws Exception {
    source.execute(
        "CREATE TABLE t (n int, word varchar(9), f double precision, stamp %s, b %s, secret int)"
            .formatted(source.engine.dateTime(), source.engine.binary()));
    source.execute(source.engine.logWholeRows("t"));
    source.execute(
        "INSERT INTO t SELECT n % 4, 'a', 0.1, TIMESTAMP '2020-01-01 00:00:00.000001', NULL, n FROM"
            + " "
            + source.engine.series(40),
        "INSERT INTO t (n, word, b, secret) VALUES (1, 'b', 'x', 101), (1, 'B', 'x', 102), (1, 'b"
            + " ', 'x', 103), (1, NULL, NULL, 104), (1, '', '', 105), (1, 'null', NULL, 106)");
    scenario.job(
        "TableIncludes: [{TableName: t, FilterCondition: \"n > 0 and secret > 0\", ColumnExcludes:"
            + " [{ColumnName: secret}]}]");
    String slice = "SELECT n, word, f, stamp, b FROM t WHERE n > 0 and secret > 0";
    scenario.sync();
    scenario.assertSame(slice, "SELECT * FROM t");

    source.execute(
        "DELETE FROM t WHERE secret IN (1, 5, 4, 102, 104)",
        "UPDATE t SET n = 3 - n WHERE secret BETWEEN 10 AND 17",
        "UPDATE t SET secret = secret + 1000 WHERE secret BETWEEN 20 AND 25",
        "UPDATE t SET secret = -1 WHERE secret = 30",
        "INSERT INTO t (n, secret) VALUES (7, 200), (7, 201), (7, 202)",
        "DELETE FROM t WHERE secret = 201");
    scenario.sync();
    scenario.assertSame(slice, "SELECT * FROM t");
  }

  @Test
  void killsUnderLoadNeitherLoseNorRepeatARow() throws Exception {
    int rows = 20_000;
    Churn.createTable(source, rows);
    source.execute(
        "CREATE TABLE bag AS SELECT * FROM items",
        "DROP TABLE items",
        "ALTER TABLE bag RENAME TO items",
        "CREATE INDEX by_id ON items (id)");
    source.execute(source.engine.logWholeRows("items"));
    scenario.job(
        "TableIncludes: [{TableName: items, FilterCondition: \"grp < 5\", ColumnExcludes:"
            + " [{ColumnName: id}]}]");
    try (Churn unused = new Churn(source, rows, 4)) {
      // A slot cannot be made while a transaction is open, so the job is set up before.
      Plans.atStart(scenario);
      // This copy's snapshot has to leave the transaction to the log.
      OpenTransaction open = new OpenTransaction(source, 0);
      try (JobProcess job = JobProcess.run(scenario)) {
        job.awaitFollowing();
        open.commit();
        String version = "SELECT max(version) FROM items";
        long now = source.number(version);
        job.await(() -> destination.enter().number(version) > now);
        job.kill();
        assertThat(job.output()).doesNotContain(MISSED_ROW);
      }
    }
    assertThat(scenario.run().succeeded().output()).doesNotContain(MISSED_ROW);
    scenario.assertSame("SELECT grp, version, pad FROM items WHERE grp < 5", "SELECT * FROM items");
  }

  @Test
  void shardsMergeAndOneIsTruncated() throws Exception {
    for (String shard : List.of("shard1", "shard2")) {
      source.execute(
          "CREATE TABLE " + shard + " (n int)", "INSERT INTO " + shard + " VALUES (1), (1), (2)");
      source.execute(source.engine.logWholeRows(shard));
    }
    scenario.job("TableIncludes: [{TableName: \"shard.\", NewTableName: merged}]");
    scenario.sync();
    source.execute(
        "DELETE FROM shard1 WHERE n = 2",
        "TRUNCATE TABLE shard2",
        "INSERT INTO shard2 VALUES (3)",
        "INSERT INTO shard1 VALUES (1)");
    scenario.sync();
    scenario.assertSame(
        "SELECT * FROM shard1 UNION ALL SELECT * FROM shard2", "SELECT * FROM merged");
  }

  @Test
  void rowsThatWereThereAreNeverSweptAway() throws Exception {
    source.execute("CREATE TABLE t (n int)", "INSERT INTO t VALUES (1), (2)");
    source.execute(source.engine.logWholeRows("t"));
    destination.create();
    destination.execute("CREATE TABLE t (n int)", "INSERT INTO t VALUES (1), (9)");
    scenario.wholeJob("existing: merge");
    scenario.sync();
    source.execute("DELETE FROM t WHERE n = 1");
    scenario.sync();
    source.execute("TRUNCATE TABLE t");
    scenario.run().failed("cannot be told from the others");
    assertThat(destination.rows("SELECT n FROM t ORDER BY n")).containsExactly("1", "2", "9");
  }
}
