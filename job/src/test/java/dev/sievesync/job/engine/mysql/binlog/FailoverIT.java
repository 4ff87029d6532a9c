package dev.sievesync.job.engine.mysql.binlog;

import static dev.sievesync.job.testing.ServerVersion.MARIADB;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sievesync.job.demo.ThrowawayServer;
import dev.sievesync.job.engine.jdbc.Sql;
import dev.sievesync.job.engine.mysql.MySqlSource;
import dev.sievesync.job.engine.source.LogEvent;
import dev.sievesync.job.engine.source.LogPosition;
import dev.sievesync.job.engine.source.LogReader;
import dev.sievesync.job.testing.AlsoOnNewest;
import dev.sievesync.job.testing.JobProcess;
import dev.sievesync.job.testing.MySqlTestEngine;
import dev.sievesync.job.testing.OwnServer;
import dev.sievesync.job.testing.Patience;
import dev.sievesync.job.testing.Proxy;
import dev.sievesync.job.testing.Scenario;
import dev.sievesync.job.testing.Servers;
import dev.sievesync.job.testing.Side;
import dev.sievesync.udf.row.TableName;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Another binlog behind the same URL. */
@Timeout(value = 3, unit = TimeUnit.MINUTES)
class FailoverIT {
  private static final String ALL = "SELECT * FROM t";

  private static final String RESET =
      MARIADB.isUnderTest() ? "RESET MASTER" : "RESET BINARY LOGS AND GTIDS";

  @TempDir private Path folder;

  @Test
  @AlsoOnNewest
  void aFailoverResumesByGtidsUnlessTheReplicaLacksWhatWasDelivered() throws Exception {
    try (ThrowawayServer primary = Servers.startMySql();
        ThrowawayServer replica =
            Servers.startMySql("--server-id=2", "--log-slave-updates", "--log-bin=other");
        Scenario scenario = scenario(primary);
        Proxy proxy = new Proxy(scenario.source);
        Connection onReplica = replica.connect("")) {
      Side source = scenario.source;
      source.execute(
          "CREATE USER replica IDENTIFIED BY 'secret'",
          "GRANT REPLICATION SLAVE ON *.* TO replica");
      Sql.execute(
          onReplica,
          (MARIADB.isUnderTest()
                  ? "CHANGE MASTER TO master_host = '127.0.0.1', master_port = %d, master_user ="
                      + " '%s', master_password = '%s', master_use_gtid = slave_pos"
                  : "CHANGE REPLICATION SOURCE TO source_host = '127.0.0.1', source_port = %d,"
                      + " source_user = '%s', source_password = '%s', source_auto_position = 1,"
                      + " get_source_public_key = 1")
              .formatted(primary.port(), "replica", "secret"),
          "START REPLICA");
      source.execute("CREATE USER job IDENTIFIED BY 'secret'", "GRANT ALL ON *.* TO job");
      scenario.sourceLogin(proxy.url(), "job", "secret");
      scenario.wholeJob();
      scenario.sync();
      scenario.destination.execute(scenario.destination.engine.recordVersions("t"));
      catchUp(onReplica, source);
      Sql.execute(onReplica, "STOP REPLICA", "FLUSH BINARY LOGS", "USE " + source.namespace);
      // A transaction that is numbered apart from the server's own. On Oracle MySQL this session's
      // later ones are too, by a tag, and they are compressed.
      source.execute(
          MARIADB.isUnderTest()
              ? "SET gtid_domain_id = 3"
              : "SET gtid_next = '3e11fa47-71ca-11e1-9e33-c80aa9429562:7'",
          "INSERT INTO t VALUES (2, 0)",
          MARIADB.isUnderTest()
              ? "SET gtid_domain_id = 0"
              : "SET gtid_next = 'AUTOMATIC:batch', binlog_transaction_compression = ON");
      // More events than one page of the listing holds.
      for (int id = 100; id < 600; id++) {
        source.execute("INSERT INTO t VALUES (" + id + ", 0)");
      }
      try (Connection xa = source.connect()) {
        Sql.execute(
            xa, "XA START 'x'", "INSERT INTO t VALUES (9, 0)", "XA END 'x'", "XA PREPARE 'x'");
      }
      source.execute("UPDATE t SET version = 1 WHERE id = 1");
      scenario.sync();

      proxy.leadTo(replica);
      scenario.run().failed("lacks transactions that the job has read");

      proxy.leadTo(primary);
      Sql.execute(onReplica, "START REPLICA");
      try (JobProcess job = JobProcess.run(scenario)) {
        source.execute("INSERT INTO t VALUES (3, 0)");
        scenario.awaitSame(ALL, ALL);
        proxy.refuse();
        source.execute("UPDATE t SET version = 2 WHERE id = 1", "DELETE FROM t WHERE id = 2");
        catchUp(onReplica, source);
        Sql.execute(onReplica, "STOP REPLICA", "XA COMMIT 'x'", "INSERT INTO t VALUES (4, 0)");
        proxy.leadTo(replica);

        String rows = "SELECT concat(id, ':', version) FROM t ORDER BY id";
        job.await(() -> scenario.destination.rows(rows).equals(Sql.strings(onReplica, rows)));
        job.terminate();
        assertThat(job.end().succeeded().output()).doesNotContain("copied again");
      }
      Sql.execute(onReplica, "INSERT INTO t VALUES (5, 0)");
      scenario.sync();

      assertThat(scenario.destination.rows("SELECT id, version FROM seen WHERE id < 100"))
          .containsExactlyInAnyOrder("2|0", "1|1", "3|0", "1|2", "9|0", "4|0", "5|0");
      scenario.sourceLogin(source.url(), "job", "secret");
      scenario.wholeJob();
    }
  }

  @Test
  void fileNumbersMayGainADigitAndAResetLogIsNeverTakenForTheOldOne() throws Exception {
    try (ThrowawayServer server = Servers.startMySql();
        Scenario scenario = scenario(server)) {
      Side source = scenario.source;
      source.execute(RESET + " TO 999999");
      scenario.wholeJob();
      scenario.sync();
      source.execute(
          "INSERT INTO t VALUES (2, 0)", "FLUSH BINARY LOGS", "INSERT INTO t VALUES (3, 0)");
      scenario.sync();
      assertThat(MySqlTestEngine.binlogEnd(source).get(0)).isEqualTo("binlog.1000000");
      scenario.assertSame(ALL);

      // The same file, offset and GTID come again, after other changes.
      Binlog binlog =
          new Binlog(new MySqlSource(Servers.endpoint("source", server, "")), List.of());
      source.execute(RESET, "INSERT INTO t VALUES (4, 0)");
      scenario.run().failed("not the one that the job read");
      LogPosition read = firstBoundary(binlog, binlog.create(notice -> {}));
      Patience.await()
          .until(() -> Instant.now().getEpochSecond() > BinlogContext.of(read).created());
      source.execute(RESET, "INSERT INTO t VALUES (5, 0)");
      assertThat(binlog.end().offset()).isEqualTo(read.offset());
      assertThatThrownBy(() -> firstBoundary(binlog, binlog.locate(read)))
          .hasStackTraceContaining("not the one that the job read");
    }
  }

  private static LogPosition firstBoundary(Binlog binlog, LogPosition from) throws Exception {
    LogReader reader = binlog.reader(from, List.of());
    CompletableFuture<LogPosition> first = new CompletableFuture<>();
    reader.run(
        new LogReader.Listener() {
          @Override
          public void accept(LogEvent event) {
            first.complete(((LogEvent.Boundary) event).position());
            reader.stop();
          }

          @Override
          public void abandon(TableName table, String cause) {
            throw new AssertionError(cause);
          }
        });
    return first.get();
  }

  private Scenario scenario(ThrowawayServer server) throws Exception {
    Scenario scenario = new Scenario(OwnServer.mySql(server), new MySqlTestEngine(), folder);
    scenario.source.execute(
        "CREATE TABLE t (id int PRIMARY KEY, version int)", "INSERT INTO t VALUES (1, 0)");
    return scenario;
  }

  private static void catchUp(Connection replica, Side primary) throws SQLException {
    assertThat(
            Sql.string(
                replica,
                MARIADB.isUnderTest()
                    ? "SELECT MASTER_GTID_WAIT(?, 120)"
                    : "SELECT WAIT_FOR_EXECUTED_GTID_SET(?, 120)",
                MySqlTestEngine.loggedGtids(primary)))
        .isEqualTo("0");
  }
}
