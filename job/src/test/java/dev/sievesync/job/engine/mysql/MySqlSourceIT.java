package dev.sievesync.job.engine.mysql;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sievesync.job.engine.mysql.binlog.Binlog;
import dev.sievesync.job.testing.AlsoOnNewest;
import dev.sievesync.job.testing.MySqlTestEngine;
import dev.sievesync.job.testing.Outcome;
import dev.sievesync.job.testing.Patience;
import dev.sievesync.job.testing.ServerVersion;
import dev.sievesync.job.testing.Stories;
import java.util.concurrent.CompletableFuture;
import org.apache.flink.util.FileUtils;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Where the binlog and the stock connector lose or change data. */
class MySqlSourceIT extends Stories {
  MySqlSourceIT() {
    super(new MySqlTestEngine(), new MySqlTestEngine());
  }

  private static String onMariaDb(String syntax) {
    return ServerVersion.MARIADB.isUnderTest() ? syntax : "";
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
        // With GTIDs on, Oracle MySQL refuses to mix the two kinds of table.
        ServerVersion.MARIADB.isUnderTest() ? "INSERT INTO plain VALUES (1)" : "DO 0",
        "ROLLBACK TO SAVEPOINT a",
        "INSERT INTO t VALUES (3)",
        "COMMIT");
    scenario.sync();

    assertThat(destination.rows("SELECT * FROM t ORDER BY id")).containsExactly("1", "3");
  }

  @Test
  void whatHappensToOtherTablesDoesNotStopTheJob() throws Exception {
    source.execute(
        "CREATE TABLE t (id int PRIMARY KEY, long_key text %s)".formatted(onMariaDb("UNIQUE")),
        "CREATE TABLE other (id int PRIMARY KEY, t text %s)".formatted(onMariaDb("COMPRESSED")));
    scenario.job("TableIncludes: [{TableName: t}]");
    scenario.sync();
    source.execute(
        "XA START 'x'",
        "INSERT INTO other VALUES (1, repeat('a', 500))",
        "XA END 'x'",
        "XA PREPARE 'x'",
        "XA COMMIT 'x'",
        "INSERT INTO t VALUES (1, 'a')",
        "ALTER TABLE other %s ADD COLUMN w int AFTER id".formatted(onMariaDb("NOWAIT")),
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
        "CREATE TABLE _t_gho LIKE t; INSERT INTO _t_gho VALUES (5, 5); RENAME TABLE t TO _t_del,"
            + " _t_gho TO t",
        "SET binlog_format = STATEMENT; UPDATE t SET n = 7; SET binlog_format = ROW",
        "SET binlog_row_image = MINIMAL; UPDATE t SET n = 7; SET binlog_row_image = FULL"
      })
  void whatTheBinlogDoesNotSpellOutIsCopiedAgain(String statements) throws Exception {
    assertCaughtUp("copied again", statements.split("; "));
  }

  /** The job does not read MariaDB's NOWAIT. Without it, each statement is followed. */
  @Test
  @AlsoOnNewest
  void aColumnThatIsDroppedAndAddedAgainLosesItsValues() throws Exception {
    assertCaughtUp(
        ServerVersion.MARIADB.isUnderTest() ? "copied again" : "follows DDL in place",
        "ALTER TABLE t %s ADD COLUMN w int AFTER id".formatted(onMariaDb("NOWAIT")),
        "ALTER TABLE t DROP COLUMN w",
        "ALTER TABLE t DROP COLUMN n, ADD COLUMN n int DEFAULT 9");
  }

  private void assertCaughtUp(String how, String... statements) throws Exception {
    source.execute(
        "CREATE TABLE t (id int PRIMARY KEY, n int)", "INSERT INTO t VALUES (1, 1), (2, 2)");
    scenario.job("TableIncludes: [{TableName: t}]");
    scenario.sync();
    source.execute(statements);
    source.execute("INSERT INTO t VALUES (3, 3)");

    scenario.run().succeeded(how);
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
    String newest = Binlog.end(source.connect()).file();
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
}
