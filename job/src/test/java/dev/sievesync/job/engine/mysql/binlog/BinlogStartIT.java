package dev.sievesync.job.engine.mysql.binlog;

import static dev.sievesync.job.testing.ServerVersion.MARIADB;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.sievesync.job.engine.jdbc.Sql;
import dev.sievesync.job.engine.mysql.MySqlSource;
import dev.sievesync.job.engine.source.ChangeLog;
import dev.sievesync.job.engine.source.LogEnd;
import dev.sievesync.job.engine.source.LogPosition;
import dev.sievesync.job.testing.MySqlTestEngine;
import dev.sievesync.job.testing.PostgresTestEngine;
import dev.sievesync.job.testing.Servers;
import dev.sievesync.job.testing.Side;
import dev.sievesync.job.testing.Stories;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class BinlogStartIT extends Stories {
  BinlogStartIT() {
    super(new MySqlTestEngine(), new PostgresTestEngine());
  }

  @BeforeEach
  void dump() {
    destination.create();
    for (Side side : List.of(source, destination)) {
      side.execute(
          "CREATE TABLE t (id int PRIMARY KEY, v int)", "INSERT INTO t VALUES (1, 1), (2, 2)");
      side.execute("CREATE TABLE keyless (v int)", "INSERT INTO keyless VALUES (1)");
    }
  }

  @Test
  void goesOnFromAFileAndPositionOnce() throws IOException {
    followFrom(position());

    source.execute("INSERT INTO keyless VALUES (3)");
    startFrom(position());
    scenario.run().succeeded("startFrom is ignored");
    scenario.assertSame("SELECT * FROM keyless");
  }

  @Test
  void goesOnFromAGtidSet() throws IOException {
    followFrom(MySqlTestEngine.loggedGtids(source));
  }

  private void followFrom(String place) throws IOException {
    source.execute(
        "UPDATE t SET v = 5 WHERE id = 1",
        "FLUSH BINARY LOGS",
        "DELETE FROM t WHERE id = 2",
        "INSERT INTO keyless VALUES (2)");
    startFrom(place);

    scenario.sync();

    scenario.assertSame("SELECT * FROM t");
    scenario.assertSame("SELECT * FROM keyless");
  }

  @Test
  void aPlaceThatCannotBeReadFromIsRefused() throws IOException {
    String start = position();
    String[] parts = start.split(":", -1);
    source.execute("INSERT INTO t VALUES (3, 3)");
    String inside =
        source
            .rows("SHOW BINLOG EVENTS IN '%s' FROM %s LIMIT 1, 1".formatted(parts[0], parts[1]))
            .get(0)
            .split("\\|", -1)[1];

    assertRefused(parts[0] + ":" + inside, "not between two transactions");
    assertRefused(parts[0] + ":99999999999", "past the file's end");
    assertRefused("gone.000001:4", "no such file");
    assertRefused(MySqlTestEngine.loggedGtids(source) + "0000", "exactly these transactions");
    assertRefused("yesterday", MARIADB.isUnderTest() ? "such as 0-1-100" : "a GTID set");
    source.execute("ALTER TABLE t MODIFY v int FIRST");
    assertRefused(start, "after startFrom, the table was altered");
  }

  @Test
  void anXaTransactionAcrossThePlaceIsRefused() throws Exception {
    String before = position();
    Connection other = source.connect();
    Sql.execute(
        other,
        "XA START 'jo', 'k'",
        "INSERT INTO t VALUES (3, 3)",
        "XA END 'jo', 'k'",
        "XA PREPARE 'jo', 'k'");
    String across = position();
    try {
      assertRefused(across, "XA transaction");
      startFrom(before);
      scenario.command("validate").succeeded("starts at " + before);
    } finally {
      Sql.execute(other, "XA COMMIT 'jo', 'k'");
    }
    assertRefused(across, "XA transaction");
  }

  @Test
  void aPeekAtTheEndTellsTheServersTime() throws SQLException {
    MySqlSource server = new MySqlSource(Servers.endpoint("source", source.server, source.catalog));
    ChangeLog log = server.changeLog("unused", List.of());
    LogPosition before = log.end();
    long millis = System.currentTimeMillis();
    try (Connection connection = server.connect()) {
      LogEnd end = log.peekEnd(connection);

      assertThat(end.position()).isBetween(before, log.end());
      assertThat(end.sourceMillis()).isCloseTo(millis, within(60_000L));
    }
  }

  @Test
  void retainedBytesCountFromThePositionAcrossFiles() throws SQLException {
    ChangeLog log =
        new MySqlSource(Servers.endpoint("source", source.server, source.catalog))
            .changeLog("unused", List.of());
    LogPosition from = log.end();
    source.execute("INSERT INTO t VALUES (3, 3)");
    long inFirstFile = log.end().offset() - from.offset();
    try (Connection connection = source.connect()) {
      assertThat(log.retainedBytes(connection, from)).isBetween(inFirstFile, inFirstFile + 100);

      source.execute("FLUSH BINARY LOGS");
      long inBoth = inFirstFile + log.end().offset();
      // A Rotate event ends the first file, and the server adds checkpoint events when it likes.
      assertThat(log.retainedBytes(connection, from)).isBetween(inBoth, inBoth + 200);
    }
  }

  private String position() {
    return String.join(":", MySqlTestEngine.binlogEnd(source));
  }

  private void startFrom(String place) throws IOException {
    scenario.wholeJob("mode: incremental", "startFrom: " + place);
  }

  private void assertRefused(String place, String cause) throws IOException {
    startFrom(place);
    scenario.command("validate").refused(cause);
  }
}
