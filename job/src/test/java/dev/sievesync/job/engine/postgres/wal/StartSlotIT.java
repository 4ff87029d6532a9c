package dev.sievesync.job.engine.postgres.wal;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sievesync.job.demo.ThrowawayServer;
import dev.sievesync.job.engine.postgres.PostgresSource;
import dev.sievesync.job.engine.source.ChangeLog;
import dev.sievesync.job.testing.PostgresTestEngine;
import dev.sievesync.job.testing.Servers;
import dev.sievesync.job.testing.Side;
import dev.sievesync.job.testing.Stories;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** On a server of its own, as a new slot inherits the catalog_xmin of any other. */
class StartSlotIT extends Stories {
  private static final String SLOTS =
      "SELECT slot_name, confirmed_flush_lsn FROM pg_replication_slots";
  private static ThrowawayServer server;

  StartSlotIT() {
    super(
        new PostgresTestEngine() {
          @Override
          public ThrowawayServer server(String role) {
            return server;
          }

          @Override
          public String catalog(String role) {
            return "postgres";
          }
        },
        new PostgresTestEngine());
  }

  @BeforeAll
  static void startServer() throws Exception {
    server = Servers.startPostgres();
  }

  @AfterAll
  static void stopServer() throws Exception {
    server.close();
  }

  @BeforeEach
  void dump() throws IOException {
    destination.create();
    for (Side side : List.of(source, destination)) {
      side.execute(
          "CREATE TABLE t (id int PRIMARY KEY, v int)", "INSERT INTO t VALUES (1, 1), (2, 2)");
    }
    scenario.wholeJob("mode: incremental", "startFrom: dump");
  }

  @AfterEach
  void dropSlot() {
    source.execute(
        "SELECT pg_drop_replication_slot(slot_name) FROM pg_replication_slots WHERE slot_name ="
            + " 'dump'");
  }

  @Test
  void goesOnFromACopyOfTheUsersSlot() throws SQLException {
    source.execute(scenario.command("validate").refused("does not exist").remedies());
    makeSlot();
    List<String> users = source.rows(SLOTS);
    source.execute("UPDATE t SET v = 5 WHERE id = 1", "DELETE FROM t WHERE id = 2");

    scenario.command("validate").succeeded("still holds WAL");
    assertThat(source.rows(SLOTS)).isEqualTo(users);
    scenario.sync();

    scenario.assertSame("SELECT * FROM t");
    assertThat(source.rows(SLOTS)).hasSize(2).containsAll(users);

    dropSlot();
    source.execute("INSERT INTO t VALUES (3, 3)");
    scenario.run().succeeded("startFrom is ignored");
    scenario.assertSame("SELECT * FROM t");
  }

  @Test
  void whatIsNewerThanTheSlotIsRefused() {
    makeSlot();
    source.execute(scenario.command("validate").refused("CREATE PUBLICATION").remedies());
    scenario.command("validate").refused("publication is not known to be older");

    dropSlot();
    makeSlot();
    scenario.command("validate").succeeded();
    source.execute("ALTER TABLE t ALTER v TYPE int USING v + 1");
    scenario.command("validate").refused("a column or partition of");

    String publication = source.rows("SELECT pubname FROM pg_publication").get(0);
    source.execute(
        "ALTER PUBLICATION " + publication + " DROP TABLE t",
        "ALTER PUBLICATION " + publication + " ADD TABLE t");
    scenario.command("validate").refused("publication is not known to be older");
  }

  @Test
  void retainedBytesAreTheWalBehindTheSlot() throws SQLException {
    makeSlot();
    ChangeLog log =
        new PostgresSource(Servers.endpoint("source", server, "postgres"), "postgres")
            .changeLog("dump", List.of());
    try (Connection connection = server.connect("postgres")) {
      long before = log.retainedBytes(connection, Slot.at(0));

      source.execute("SELECT pg_logical_emit_message(true, 'test', repeat('x', 1000000))");

      assertThat(log.retainedBytes(connection, log.end()) - before)
          .isBetween(1_000_000L, 2_000_000L);
    }
  }

  private void makeSlot() {
    source.execute("SELECT pg_create_logical_replication_slot('dump', 'pgoutput')");
  }
}
