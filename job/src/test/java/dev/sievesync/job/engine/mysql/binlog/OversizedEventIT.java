package dev.sievesync.job.engine.mysql.binlog;

import static dev.sievesync.job.testing.ServerVersion.ORACLE_MYSQL;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sievesync.job.engine.mysql.MySqlSource;
import dev.sievesync.job.engine.source.LogPosition;
import dev.sievesync.job.testing.AlsoOnNewest;
import dev.sievesync.job.testing.MySqlTestEngine;
import dev.sievesync.job.testing.OnlyOn;
import dev.sievesync.job.testing.PostgresTestEngine;
import dev.sievesync.job.testing.Servers;
import dev.sievesync.job.testing.Stories;
import dev.sievesync.udf.row.TableName;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A binlog may hold events that are larger than the job's sessions' max_allowed_packet. */
@AlsoOnNewest
class OversizedEventIT extends Stories {
  private static final String UPDATE_LARGE = "UPDATE large SET bytes = REVERSE(bytes)";

  private long packet;

  OversizedEventIT() {
    super(new MySqlTestEngine(), new PostgresTestEngine());
  }

  /** The test's own session is older than the setting, and keeps the larger limit. */
  @BeforeEach
  void lowerTheLimit() {
    source.execute(
        "CREATE TABLE t (id int PRIMARY KEY, v int)",
        "CREATE TABLE large (id int PRIMARY KEY, bytes longblob)",
        "INSERT INTO large VALUES (1, REPEAT(x'ff00', 400000))");
    packet = source.number("SELECT @@GLOBAL.max_allowed_packet");
    source.execute("SET GLOBAL max_allowed_packet = 1048576");
  }

  @AfterEach
  void restore() {
    source.execute("SET GLOBAL max_allowed_packet = " + packet);
  }

  @Test
  void aJobStartsAfterAnUpdateOfALargeRow() throws IOException {
    source.execute(UPDATE_LARGE, UPDATE_LARGE, "INSERT INTO t VALUES (1, 1)");
    scenario.wholeJob();
    scenario.sync();
    source.execute(UPDATE_LARGE, "INSERT INTO t VALUES (2, 2)");
    scenario.sync();

    scenario.assertSame("SELECT * FROM t");
    scenario.command("verify").succeeded();
  }

  /** MariaDB still lists a statement that is just over the limit. */
  @ParameterizedTest
  @ValueSource(ints = {0, 1_048_600, 1_100_000})
  void startFromSeesAnAlterationAfterALargeEventOrInOne(int padding) throws IOException {
    destination.create();
    source.execute(UPDATE_LARGE);
    scenario.wholeJob(
        "mode: incremental", "startFrom: " + String.join(":", MySqlTestEngine.binlogEnd(source)));
    source.execute(
        UPDATE_LARGE, "ALTER TABLE t /* " + "x".repeat(padding) + " */ MODIFY v int FIRST");

    scenario.command("validate").refused(".t: after startFrom, the table was altered");
  }

  /** The first value stays large when it is compressed, and the second does not. */
  @ParameterizedTest
  @OnlyOn(ORACLE_MYSQL)
  @ValueSource(strings = {"RANDOM_BYTES(1000)", "REPEAT('a', 1000)"})
  void aWindowSeesTheTablesInALargeCompressedTransaction(String piece) throws SQLException {
    MySqlSource database = new MySqlSource(Servers.endpoint("source", source.server, ""));
    try (Connection connection = database.connect()) {
      LogPosition from = Binlog.end(connection);
      source.execute(
          "SET binlog_transaction_compression = ON, group_concat_max_len = 2000000",
          "BEGIN",
          "INSERT INTO large SELECT 2, GROUP_CONCAT(%s) FROM %s"
              .formatted(piece, source.engine.series(1_500)),
          "INSERT INTO t VALUES (1, 1)",
          "COMMIT");
      SnapshotWindow window = new SnapshotWindow(from, Binlog.end(connection));

      assertThat(window.mayChange(database, connection, named("t"))).isTrue();
      assertThat(window.mayChange(database, connection, named("other"))).isFalse();
    }
  }

  private List<TableName> named(String table) {
    return List.of(new TableName("", source.namespace, table));
  }
}
