package dev.sievesync.job.engine.mysql;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sievesync.job.engine.LogPosition;
import dev.sievesync.job.engine.LoggedTable;
import dev.sievesync.job.engine.Snapshot;
import dev.sievesync.job.engine.Sql;
import dev.sievesync.job.testing.MySqlTestEngine;
import dev.sievesync.job.testing.Outcome;
import dev.sievesync.job.testing.Patience;
import dev.sievesync.job.testing.Servers;
import dev.sievesync.job.testing.Stories;
import dev.sievesync.udf.row.TableName;
import dev.sievesync.udf.row.TableSchema;
import java.sql.Connection;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.apache.flink.util.FileUtils;
import org.junit.jupiter.api.Assertions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Where the binlog and the stock connector lose or change data. */
class MySqlSourceIT extends Stories {
  MySqlSourceIT() {
    super(new MySqlTestEngine(), new MySqlTestEngine());
  }

  @Test
  void rowsThatWereLoggedAndRolledBackNeverArrive() throws Exception {
    source.execute(
        "CREATE TABLE t (id int PRIMARY KEY)", "CREATE TABLE plain (id int) ENGINE=MyISAM");
    scenario.job("TableIncludes: [{TableName: t}]");
    scenario.sync();
    source.execute(
        "BEGIN",
        "INSERT INTO t VALUES (1)",
        "SAVEPOINT a",
        "INSERT INTO t VALUES (2)",
        "INSERT INTO plain VALUES (1)",
        "ROLLBACK TO SAVEPOINT a",
        "INSERT INTO t VALUES (3)",
        "COMMIT");
    scenario.sync();

    assertThat(destination.rows("SELECT * FROM t ORDER BY id")).containsExactly("1", "3");
  }

  @Test
  void whatHappensToOtherTablesDoesNotStopTheJob() throws Exception {
    source.execute(
        "CREATE TABLE t (id int PRIMARY KEY, long_key text UNIQUE)",
        "CREATE TABLE other (id int PRIMARY KEY, t text COMPRESSED)");
    scenario.job("TableIncludes: [{TableName: t}]");
    scenario.sync();
    source.execute(
        "XA START 'x'",
        "INSERT INTO other VALUES (1, repeat('a', 500))",
        "XA END 'x'",
        "XA PREPARE 'x'",
        "XA COMMIT 'x'",
        "INSERT INTO t VALUES (1, 'a')",
        "ALTER TABLE other NOWAIT ADD COLUMN w int AFTER id",
        "TRUNCATE other",
        "FLUSH BINARY LOGS",
        "ALTER TABLE t ADD INDEX (long_key(3))",
        "INSERT INTO t VALUES (2, 'b')");

    assertThat(scenario.run().succeeded().output()).doesNotContain("copied again");
    scenario.assertSame("SELECT * FROM t");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "ALTER TABLE t NOWAIT ADD COLUMN w int AFTER id; ALTER TABLE t DROP COLUMN w; ALTER TABLE t"
            + " DROP COLUMN n, ADD COLUMN n int DEFAULT 9",
        "CREATE TABLE _t_gho LIKE t; INSERT INTO _t_gho VALUES (5, 5); RENAME TABLE t TO _t_del,"
            + " _t_gho TO t",
        "SET binlog_format = STATEMENT; UPDATE t SET n = 7; SET binlog_format = ROW",
        "SET binlog_row_image = MINIMAL; UPDATE t SET n = 7; SET binlog_row_image = FULL"
      })
  void whatTheBinlogDoesNotSpellOutIsCopiedAgain(String statements) throws Exception {
    source.execute(
        "CREATE TABLE t (id int PRIMARY KEY, n int)", "INSERT INTO t VALUES (1, 1), (2, 2)");
    scenario.job("TableIncludes: [{TableName: t}]");
    scenario.sync();
    source.execute(statements.split("; "));
    source.execute("INSERT INTO t VALUES (3, 3)");

    scenario.run().succeeded("copied again");
    scenario.assertSame("SELECT * FROM t");
  }

  @Test
  void aTimestampKeyCollidesOnceItsUniqueIndexIsDropped() throws Exception {
    source.execute(
        "CREATE TABLE t (at timestamp(3) NOT NULL, n int, UNIQUE KEY once (at))",
        "INSERT INTO t VALUES ('2022-01-01 00:00:00.5', 1)");
    scenario.job("TableIncludes: [{TableName: t, PrimaryKey: at}]");
    scenario.sync();
    CompletableFuture<Outcome> run =
        CompletableFuture.supplyAsync(
            () -> scenario.command("run"), task -> new Thread(task).start());
    source.execute("INSERT INTO t VALUES ('2022-01-02', 2)");
    scenario.awaitSame("SELECT * FROM t", "SELECT * FROM t");
    source.execute("DROP INDEX once ON t", "INSERT INTO t VALUES ('2022-01-01 00:00:00.5', 3)");

    run.get().failed("two source rows have the key at = 2022-01-01 00:00:00.500");
    assertThat(destination.rows("SELECT n FROM t ORDER BY n")).containsExactly("1", "2");
  }

  @Test
  void aPurgedBinlogIsNeverSkippedOver() throws Exception {
    source.execute("CREATE TABLE t (id int PRIMARY KEY)");
    scenario.wholeJob();
    scenario.sync();
    source.execute("INSERT INTO t VALUES (1)", "FLUSH BINARY LOGS");
    String newest = source.rows("SHOW MASTER STATUS").get(0).split("\\|", -1)[0];
    Patience.await()
        .until(
            () -> {
              // The file stays while a finished run's reader has it open, until a write wakes that.
              source.execute(
                  "REPLACE INTO t VALUES (2)",
                  "DELETE FROM t WHERE id = 2",
                  "PURGE BINARY LOGS TO '" + newest + "'");
              return source.rows("SHOW BINARY LOGS").size() == 1;
            });

    scenario.run().failed("purged", "sievesync drop");
  }

  @Test
  void lostStateIsMadeUpForFromTheBinlogWithNothingRepeated() throws Exception {
    source.execute(
        "CREATE TABLE t (id int PRIMARY KEY, version int)", "INSERT INTO t VALUES (1, 0)");
    scenario.wholeJob();
    scenario.sync();
    destination.execute(destination.engine.recordVersions("t"));
    source.execute("UPDATE t SET version = 1");
    scenario.sync();
    FileUtils.deleteDirectory(scenario.file.resolveSibling(".sievesync").toFile());
    scenario.sync();
    source.execute("UPDATE t SET version = 2");
    scenario.sync();

    assertThat(destination.rows("SELECT version FROM seen ORDER BY place"))
        .containsExactly("1", "2");
  }

  /** The way that MySQL, which tells no snapshot's position, gets its start. */
  @Test
  void aSettledPositionWaitsForTheTablesOpenWriters() throws Exception {
    source.execute("CREATE TABLE t (id int PRIMARY KEY)");
    MySqlSource database = new MySqlSource(Servers.endpoint("source", source.server, ""));
    try (Connection writer = source.connect();
        Connection reader = database.connect()) {
      TableSchema table =
          database.catalog(reader).describe(new TableName("", source.namespace, "t")).orElseThrow();
      writer.setAutoCommit(false);
      Sql.execute(writer, "INSERT INTO t VALUES (1)");
      List<String> notices = new ArrayList<>();

      new Binlog(
              database, List.of(new LoggedTable(table, Set.of("id"), Set.of("id"), Set.of("id"))))
          .settledEnd(
              reader,
              notice -> {
                notices.add(notice);
                Assertions.assertDoesNotThrow(writer::commit);
              });

      assertThat(notices).singleElement().asString().contains("open transactions");
    }
  }

  /** The way that MySQL gets a snapshot for a table without a key. */
  @Test
  void aSnapshotUnderALockSeesExactlyWhatPrecedesItsPosition() throws Exception {
    source.execute("CREATE TABLE t (n int)", "INSERT INTO t VALUES (1)");
    MySqlSource database = new MySqlSource(Servers.endpoint("source", source.server, ""));
    TableName table = new TableName("", source.namespace, "t");
    try (Connection reader = database.connect();
        Connection other = database.connect()) {
      LogPosition before = Binlog.end(other);
      source.execute("INSERT INTO t VALUES (2)");
      LogPosition after = Binlog.end(other);
      Snapshot snapshot = MySqlSnapshots.beginUnderLock(database, reader, List.of(table));
      source.execute("INSERT INTO t VALUES (3)");

      assertThat(Sql.strings(reader, "SELECT n FROM " + database.qualify(table)))
          .containsExactly("1", "2");
      assertThat(snapshot.includes(before, 0)).isTrue();
      assertThat(snapshot.includes(after, 0)).isFalse();
    }
  }
}
