package dev.sievesync.job.contract;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sievesync.job.testing.Outcome;
import dev.sievesync.job.testing.Stories;
import dev.sievesync.job.testing.TestEngine;
import java.time.Duration;
import java.util.HexFormat;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.Test;

/** One source row never overwrites or deletes another's, whatever the destination's key is. */
abstract class KeyStories extends Stories {
  private static final String SHARDS = "SELECT * FROM shard1 UNION ALL SELECT * FROM shard2";

  KeyStories(TestEngine from, TestEngine to) {
    super(from, to);
  }

  @Test
  void textKeysSpanRangesAndMayChangeOnlyInCase() throws Exception {
    source.execute(
        "CREATE TABLE t (code varchar(20), part int, n int, PRIMARY KEY (code, part))",
        "INSERT INTO t SELECT concat(CASE WHEN n % 2 = 0 THEN 'k' ELSE 'K' END, n), n % 3, n FROM "
            + source.engine.series(110_000));
    scenario.wholeJob();
    scenario.sync();
    source.execute(
        "UPDATE t SET code = upper(code) WHERE n <= 300",
        "UPDATE t SET code = lower(code) WHERE n <= 100",
        "UPDATE t SET part = part + 5 WHERE n BETWEEN 200 AND 400",
        "DELETE FROM t WHERE n BETWEEN 350 AND 1500");
    scenario.sync();

    scenario.assertSame("SELECT * FROM t");
  }

  @Test
  void binaryAndUuidKeysSpanRangesAndAreUpdatedDuringTheCopy() throws Exception {
    String rows = " FROM " + source.engine.series(60_000);
    String digest = source.engine.digest("concat(n)");
    source.execute(
        "CREATE TABLE by_bytes (k %s PRIMARY KEY, id int UNIQUE, n int)"
            .formatted(source.engine.shortBinary()),
        "CREATE TABLE by_uuid (k %s PRIMARY KEY, id int UNIQUE, n int)"
            .formatted(source.engine.uuid()),
        "INSERT INTO by_bytes SELECT " + source.engine.unhex(digest) + ", n, 0" + rows,
        "INSERT INTO by_uuid SELECT CAST(concat(substr(%1$s, 1, 12), '4000a000', substr(%1$s, 21)) AS %2$s), n, 0"
                .formatted(digest, source.engine.uuid())
            + rows);
    scenario.wholeJob();
    CompletableFuture<Outcome> copy =
        CompletableFuture.supplyAsync(scenario::run, task -> new Thread(task).start());
    for (int id = 0; !copy.isDone(); id = (id + 50) % 60_000) {
      for (String table : List.of("by_bytes", "by_uuid")) {
        source.update("UPDATE " + table + " SET n = n + 1 WHERE id BETWEEN ? AND ?", id, id + 20);
        source.update("DELETE FROM " + table + " WHERE id = ?", id);
      }
      LockSupport.parkNanos(Duration.ofMillis(10).toNanos());
    }
    copy.get().succeeded();
    scenario.sync();
    scenario.assertSame("SELECT * FROM by_bytes");
    scenario.assertSame("SELECT lower(concat(k, '')), id, n FROM by_uuid");
  }

  @Test
  void shardsMergeAndAKeyMayMoveBetweenThem() throws Exception {
    createShards();
    scenario.job(
        "TableIncludes: [{TableName: \"shard[0-9]\", NewTableName: merged, FilterCondition: \"n >"
            + " 0\"}]");
    scenario.sync();
    source.execute(
        // For a moment both shards have the key, which is no collision once it has passed.
        "INSERT INTO shard2 VALUES (1, 7)",
        "DELETE FROM shard1 WHERE id = 1",
        // Rows outside the filter must not take another shard's row with them.
        "INSERT INTO shard1 VALUES (11, -1), (12, -1)",
        "UPDATE shard1 SET n = -2 WHERE id = 11",
        "DELETE FROM shard1 WHERE id = 12",
        "UPDATE shard1 SET n = -1 WHERE id = 2");
    scenario.sync();

    scenario.assertSame("SELECT * FROM (" + SHARDS + ") s WHERE n > 0", "SELECT * FROM merged");
  }

  @Test
  void aCollisionInTheLogStopsTheJobUntilTheSourceIsMended() throws Exception {
    createShards();
    scenario.job("TableIncludes: [{TableName: \"shard[0-9]\", NewTableName: merged}]");
    scenario.sync();
    source.execute("INSERT INTO shard2 VALUES (3, 99)");

    scenario.run().failed("two source rows have the key id = 3", "shard1", "shard2");
    assertThat(destination.rows("SELECT * FROM merged WHERE id = 3")).containsExactly("3|3");

    source.execute("UPDATE shard2 SET id = 33 WHERE id = 3");
    scenario.sync();
    scenario.assertSame(SHARDS, "SELECT * FROM merged");
  }

  @Test
  void aCollisionInTheCopyStopsTheJob() throws Exception {
    createShards();
    source.execute("INSERT INTO shard2 VALUES (3, 99)");
    scenario.job("TableIncludes: [{TableName: \"shard[0-9]\", NewTableName: merged}]");

    scenario.run().failed("two source rows have the key id = 3");
  }

  @Test
  void primaryKeyNamesAnotherKeyAndNeverLetsARowOverwriteAnother() throws Exception {
    source.execute(
        "CREATE TABLE t (id int PRIMARY KEY, code int, n int)",
        "INSERT INTO t VALUES (1, 10, 0), (2, 20, 0), (3, 30, 0)");
    source.execute(source.engine.logWholeRows("t"));
    scenario.job("TableIncludes: [{TableName: t, PrimaryKey: code, PartKey: code}]");
    scenario.command("validate").succeeded("a collision stops the job", "PartKey");
    scenario.sync();
    source.execute(
        "UPDATE t SET code = 30 - code, n = id WHERE id <= 2", "UPDATE t SET id = 4 WHERE id = 3");
    scenario.sync();
    scenario.assertSame("SELECT * FROM t");

    source.execute("INSERT INTO t VALUES (5, 30, 5)");
    scenario.run().failed("two source rows have the key code = 30", "id = 4", "id = 5");
    assertThat(destination.rows("SELECT n FROM t WHERE code = 30")).containsExactly("0");
  }

  @Test
  void primaryKeyGivesAKeyToATableWithoutOne() throws Exception {
    source.execute(
        "CREATE TABLE t (code int, n int)",
        "INSERT INTO t VALUES (10, 1), (20, 2), (30, 3), (40, 4)");
    source.execute(source.engine.logWholeRows("t"));

    scenario.job("TableIncludes: [{TableName: t, PrimaryKey: code}]");
    scenario.sync();
    source.execute(
        "UPDATE t SET code = 30 - code WHERE code <= 20",
        // One of two equal rows goes, and the other must stay.
        "INSERT INTO t VALUES (30, 3)",
        "DELETE FROM t WHERE code = 30",
        "INSERT INTO t VALUES (30, 3), (40, 5)",
        "DELETE FROM t WHERE n = 5");
    scenario.sync();
    scenario.assertSame("SELECT * FROM t");

    source.execute("INSERT INTO t VALUES (30, 3)");
    scenario.run().failed("two source rows have the key code = 30");
  }

  @Test
  void anExcludedSourceKeyIsInNoBookkeeping() throws Exception {
    source.execute(
        "CREATE TABLE t (ssn varchar(20) PRIMARY KEY, code int)",
        "INSERT INTO t VALUES ('secret-1', 1), ('secret-2', 2)");
    source.execute(source.engine.logWholeRows("t"));
    scenario.job(
        "TableIncludes: [{TableName: t, PrimaryKey: code, ColumnExcludes: [{ColumnName: ssn}]}]");
    scenario.sync();
    source.execute(
        "UPDATE t SET code = 3 WHERE code = 1", "UPDATE t SET ssn = 'secret-4' WHERE code = 2");
    scenario.sync();

    scenario.assertSame("SELECT code FROM t", "SELECT * FROM t");
    String owners =
        destination
            .rows(
                "SELECT table_name FROM information_schema.tables WHERE table_name LIKE '%owners%'"
                    + " AND table_schema = 'sievesync_"
                    + scenario.name
                    + "'")
            .get(0);
    assertThat(destination.rows("SELECT * FROM sievesync_" + scenario.name + "." + owners))
        .hasSize(2)
        .noneMatch(row -> row.contains(HexFormat.of().formatHex("secret".getBytes(UTF_8))));
  }

  private void createShards() {
    source.execute(
        "CREATE TABLE shard1 (id int PRIMARY KEY, n int)",
        "CREATE TABLE shard2 (id bigint PRIMARY KEY, n int)",
        "INSERT INTO shard1 SELECT n, n FROM " + source.engine.series(5),
        "INSERT INTO shard2 SELECT n + 10, n FROM " + source.engine.series(5));
  }
}
