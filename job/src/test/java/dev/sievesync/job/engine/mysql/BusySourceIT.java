package dev.sievesync.job.engine.mysql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;

import dev.sievesync.job.config.Endpoint;
import dev.sievesync.job.demo.ThrowawayServer;
import dev.sievesync.job.engine.jdbc.Sql;
import dev.sievesync.job.engine.mysql.binlog.Binlog;
import dev.sievesync.job.engine.mysql.binlog.BinlogListing;
import dev.sievesync.job.engine.mysql.binlog.MySqlSnapshots;
import dev.sievesync.job.engine.mysql.binlog.SnapshotChecksums;
import dev.sievesync.job.engine.mysql.binlog.SnapshotWindow;
import dev.sievesync.job.engine.source.LogPosition;
import dev.sievesync.job.testing.OnlyOn;
import dev.sievesync.job.testing.OwnServer;
import dev.sievesync.job.testing.Patience;
import dev.sievesync.job.testing.PostgresTestEngine;
import dev.sievesync.job.testing.Scenario;
import dev.sievesync.job.testing.ServerVersion;
import dev.sievesync.job.testing.Servers;
import dev.sievesync.job.testing.Side;
import dev.sievesync.udf.row.TableName;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Oracle MySQL tells no snapshot's place in its binlog, and the job may not lock to find it. */
@OnlyOn(ServerVersion.ORACLE_MYSQL)
class BusySourceIT {
  private static final String PASSWORD = "unused-elsewhere";
  private static ThrowawayServer server;

  private final List<CompletableFuture<Void>> writers = new ArrayList<>();
  private volatile boolean writing = true;
  private Scenario scenario;
  private Side source;

  private interface Transaction {
    void run(Connection connection, int writer, int round) throws SQLException;
  }

  @BeforeAll
  static void startServer() throws Exception {
    // From 9.6 on the server logs the rows that cascades change, unless InnoDB runs them as before.
    server = Servers.startMySql("--loose-innodb-native-foreign-keys=ON");
  }

  @AfterAll
  static void stopServer() throws Exception {
    server.close();
  }

  @BeforeEach
  void logInWithoutLockTables(@TempDir Path folder) throws Exception {
    scenario = new Scenario(OwnServer.mySql(server), new PostgresTestEngine(), folder);
    source = scenario.source;
    source.execute(
        "CREATE USER %s IDENTIFIED BY '%s'".formatted(source.namespace, PASSWORD),
        "GRANT SELECT ON * TO " + source.namespace,
        "GRANT REPLICATION SLAVE, REPLICATION CLIENT, XA_RECOVER_ADMIN ON *.* TO "
            + source.namespace);
    scenario.sourceLogin(source.url(), source.namespace, PASSWORD);
  }

  @AfterEach
  void close() throws Exception {
    stopWriters();
    delayCommits(0);
    scenario.close();
  }

  @ParameterizedTest
  @ValueSource(strings = {"ON", "OFF"})
  void theJobStartsAndStaysExactUnderWritersThatNeverPause(String gtidMode) throws Exception {
    setGtidMode(gtidMode);
    source.execute(
        "CREATE TABLE parent (id int PRIMARY KEY)",
        "CREATE TABLE child (id int PRIMARY KEY, parent int, FOREIGN KEY (parent) REFERENCES parent"
            + " (id) ON DELETE CASCADE)",
        "CREATE TABLE visits (writer int)",
        "CREATE TABLE events (writer int, round int, f float, at timestamp(3), note text)");
    scenario.wholeJob();
    // Each commit then stays in the binlog for a while before any query sees it.
    delayCommits(5_000);
    startWriters(
        8,
        (connection, writer, round) -> {
          int id = round * 8 + writer;
          Sql.execute(
              connection,
              "SET SESSION TRANSACTION ISOLATION LEVEL READ COMMITTED",
              "BEGIN",
              "INSERT INTO parent VALUES (%d)".formatted(id),
              "INSERT INTO child VALUES (%1$d, %1$d)".formatted(id),
              "DELETE FROM parent WHERE id = %d AND id %% 3 = 0".formatted(id - 16),
              "INSERT INTO visits VALUES (%d)".formatted(writer),
              "DO SLEEP(0.05)",
              "COMMIT");
        });
    startEventWriters();

    scenario.sync();
    scenario.sync();
    stopWriters();
    scenario.sync();

    for (String table : List.of("parent", "child", "visits")) {
      scenario.assertSame("SELECT * FROM " + table);
    }
    scenario.assertSame("SELECT writer, round FROM events");
  }

  @ParameterizedTest
  @ValueSource(strings = {"ON", "OFF"})
  void aSnapshotSeesExactlyTheCommitsBeforeItsPosition(String gtidMode) throws Exception {
    setGtidMode(gtidMode);
    source.execute(
        "CREATE TABLE events (writer int, round int, f float, at timestamp(3), note text)");
    MySqlSource database = new MySqlSource(Servers.endpoint("source", server, ""));
    TableName table = new TableName("", source.namespace, "events");
    delayCommits(2_000);
    try (Connection reader = MySqlSnapshots.repeatable(database.connect())) {
      LogPosition empty = Binlog.end(reader);
      startEventWriters();
      String count = "SELECT count(*) FROM " + database.qualify(table);

      for (int i = 0; i < 20; i++) {
        SnapshotWindow window = SnapshotWindow.begin(database, reader);
        assertThat(Long.parseLong(Sql.string(reader, count)))
            .isBetween(
                commits(database, reader, empty, window.from()),
                commits(database, reader, empty, window.to()));
      }
      for (int i = 0; i < 3; i++) {
        LogPosition place =
            new SnapshotChecksums(database, reader, List.of(table)).begin(reader).orElseThrow();
        assertThat(Long.parseLong(Sql.string(reader, count)))
            .isEqualTo(commits(database, reader, empty, place));
      }
    }
  }

  @Test
  void equalRowsThatFitSeveralPlacesYieldNoneOfThem() throws Exception {
    source.execute("CREATE TABLE same (n int)");
    MySqlSource database = new MySqlSource(Servers.endpoint("source", server, ""));
    TableName table = new TableName("", source.namespace, "same");
    delayCommits(2_000);
    try (Connection reader = MySqlSnapshots.repeatable(database.connect())) {
      LogPosition empty = Binlog.end(reader);
      startWriters(
          8, (connection, writer, round) -> Sql.execute(connection, "INSERT INTO same VALUES (1)"));

      // By chance only one place can fit, which must then be the right one.
      Patience.await()
          .until(
              () -> {
                Optional<LogPosition> place =
                    new SnapshotChecksums(database, reader, List.of(table)).begin(reader);
                if (place.isPresent()) {
                  assertThat(Sql.string(reader, "SELECT count(*) FROM " + database.qualify(table)))
                      .isEqualTo(Long.toString(commits(database, reader, empty, place.get())));
                }
                return place.isEmpty();
              });
    }
  }

  @Test
  void aServerThatRunsXaTransactionsNeedsThePrivilegeToListThem() throws Exception {
    setGtidMode("ON");
    source.execute(
        "REVOKE XA_RECOVER_ADMIN ON *.* FROM " + source.namespace,
        "CREATE TABLE t (id int PRIMARY KEY)",
        "CREATE TABLE unchosen (id int PRIMARY KEY)");
    prepare("'old'", "INSERT INTO t VALUES (0)");
    // After this nothing shows the user that the server has run XA, so the copy does not wait.
    source.restartServer();
    scenario.job("TableIncludes: [{TableName: t}]");
    scenario.sync();
    prepare("'other'", "INSERT INTO unchosen VALUES (1)");
    source.execute("FLUSH BINARY LOGS");

    // Following goes on, also past a commit whose prepare an earlier run has read.
    scenario.run().succeeded("XA_RECOVER_ADMIN");
    source.execute("XA COMMIT 'other'");
    prepare("'x'", "INSERT INTO t VALUES (1)");
    assertThat(scenario.run().succeeded().output()).doesNotContain("copied again");

    // Only a new copy can bring this one's row, and a copy stops.
    source.execute("XA COMMIT 'old'");
    scenario.run().failed("copied again", "XA_RECOVER_ADMIN");
    source.execute(scenario.run().refused("XA_RECOVER_ADMIN").remedies());

    List<String> notices = new ArrayList<>();
    new Binlog(
            new MySqlSource(new Endpoint("source", source.url(), source.namespace, PASSWORD)),
            List.of())
        .create(
            notice -> {
              notices.add(notice);
              source.execute("XA COMMIT 'x'");
            });
    assertThat(notices).singleElement().asString().contains("prepared XA");
    scenario.sync();
    scenario.assertSame("SELECT * FROM t");
  }

  private void prepare(String name, String statement) {
    source.execute("XA START " + name, statement, "XA END " + name, "XA PREPARE " + name);
  }

  private static long commits(
      MySqlSource database, Connection connection, LogPosition from, LogPosition to)
      throws SQLException {
    AtomicLong count = new AtomicLong();
    BinlogListing.visitBetween(
        database,
        connection,
        from,
        to,
        (file, entry) -> count.addAndGet(entry.type().equals("Xid") ? 1 : 0));
    return count.get();
  }

  /** With commits delayed, there is hardly a moment at which none of theirs is pending. */
  private void startEventWriters() throws SQLException {
    startWriters(
        4,
        (connection, writer, round) ->
            Sql.update(
                connection,
                "INSERT INTO events VALUES (?, ?, rand(), now(3), 'é')",
                writer,
                round));
    Patience.await().until(() -> source.number("SELECT count(*) FROM events") > 0);
  }

  private void startWriters(int count, Transaction transaction) throws SQLException {
    for (int i = 0; i < count; i++) {
      int writer = i;
      Connection connection = source.connect();
      writers.add(
          CompletableFuture.runAsync(
              () -> {
                for (int round = 0; writing; round++) {
                  int current = round;
                  assertDoesNotThrow(() -> transaction.run(connection, writer, current));
                }
              },
              task -> new Thread(task).start()));
    }
  }

  private void stopWriters() {
    writing = false;
    writers.forEach(CompletableFuture::join);
  }

  private void delayCommits(int micros) {
    source.execute("SET GLOBAL binlog_group_commit_sync_delay = " + micros);
  }

  /** The server takes one step at a time. */
  private void setGtidMode(String mode) {
    List<String> steps = List.of("OFF", "OFF_PERMISSIVE", "ON_PERMISSIVE", "ON");
    int at = steps.indexOf(source.rows("SELECT @@gtid_mode").get(0));
    while (!steps.get(at).equals(mode)) {
      at += mode.equals("ON") ? 1 : -1;
      source.execute("SET GLOBAL gtid_mode = " + steps.get(at));
    }
  }
}
