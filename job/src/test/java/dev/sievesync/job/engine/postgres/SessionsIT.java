package dev.sievesync.job.engine.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sievesync.job.config.Endpoint;
import dev.sievesync.job.demo.ThrowawayServer;
import dev.sievesync.job.engine.jdbc.Sql;
import dev.sievesync.job.engine.postgres.wal.Slot;
import dev.sievesync.job.engine.postgres.wal.SlotReading;
import dev.sievesync.job.engine.source.LogPosition;
import dev.sievesync.job.testing.AlsoOnNewest;
import dev.sievesync.job.testing.JobProcess;
import dev.sievesync.job.testing.PostgresTestEngine;
import dev.sievesync.job.testing.Proxy;
import dev.sievesync.job.testing.ServerVersion;
import dev.sievesync.job.testing.Side;
import dev.sievesync.job.testing.Stories;
import dev.sievesync.job.testing.ThrowawayPgBouncer;
import java.io.DataInputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What stands between the job and a session of its own: poolers, proxies and a role's defaults. */
class SessionsIT extends Stories {
  SessionsIT() {
    super(new PostgresTestEngine(), new PostgresTestEngine());
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1})
  void aPoolerThatSharesSessionsIsRefusedBeforeAnythingIsSet(int roundRobin) throws Exception {
    source.execute("CREATE TABLE t (id int PRIMARY KEY)");
    try (ThrowawayServer pooler =
            new ThrowawayPgBouncer(
                destination, "pool_mode = transaction", "server_round_robin = " + roundRobin);
        Connection one = pooler.connect(destination.catalog);
        Connection two = pooler.connect(destination.catalog)) {
      List<String> before = settingsOfBothSessions(one, two);
      scenario.destinationLogin(pooler.url(destination.catalog), pooler.user(), pooler.password());
      scenario.wholeJob();
      for (String command : List.of("validate", "run", "status", "drop")) {
        scenario.command(command).refused("PgBouncer", "transaction");
      }
      assertThat(settingsOfBothSessions(one, two)).containsExactlyInAnyOrderElementsOf(before);
    }
  }

  private static List<String> settingsOfBothSessions(Connection one, Connection two)
      throws SQLException {
    List<String> settings = new ArrayList<>();
    for (Connection client : List.of(one, two)) {
      client.setAutoCommit(false);
      settings.add(
          Sql.string(
              client,
              "SELECT concat_ws(' ', pg_backend_pid(), current_setting('row_security'),"
                  + " current_setting('lock_timeout'), current_setting('extra_float_digits'))"));
    }
    one.commit();
    two.commit();
    return settings;
  }

  @Test
  void aPoolerOfWholeSessionsServesADestinationButHasNoLogToGive() throws Exception {
    source.execute("CREATE TABLE t (id int PRIMARY KEY)", "INSERT INTO t VALUES (1)");
    try (ThrowawayServer from = new ThrowawayPgBouncer(source, "pool_mode = session");
        ThrowawayServer to = new ThrowawayPgBouncer(destination, "pool_mode = session")) {
      scenario.sourceLogin(from.url(source.catalog), from.user(), from.password());
      scenario.destinationLogin(to.url(destination.catalog), to.user(), to.password());
      scenario.wholeJob();
      scenario.run().refused("replication connection is refused", "PgBouncer");
      scenario.sourceLogin(source.url(), from.user(), from.password());
      scenario.wholeJob();
      scenario.sync();
      scenario.assertSame("SELECT * FROM t");
      scenario.command("drop").succeeded();
    }
  }

  @Test
  void anIdleStreamOutlivesItsTimeoutBehindAProxyThatInventsProcessNumbers() throws Exception {
    try (Proxy proxy = new Proxy(source)) {
      proxy.readRepliesWith(() -> SessionsIT::withInventedPid);
      Endpoint endpoint =
          new Endpoint(
              "source",
              proxy.bareUrl() + "?socketTimeout=2&sslmode=disable",
              source.server.user(),
              source.server.password());
      PostgresSource database = new PostgresSource(endpoint, source.catalog);
      try (Connection connection = database.connect()) {
        assertThat(Poolers.isProxied(connection)).isTrue();
      }
      Slot slot = new Slot(database, "sievesync_" + scenario.name, List.of());
      try {
        LogPosition start = slot.create(notice -> {});
        try (SlotReading reading = new SlotReading(slot, start)) {
          reading.await(
              () ->
                  source.number(
                          "SELECT count(*) FROM pg_stat_replication JOIN pg_replication_slots ON pid = active_pid WHERE now() > backend_start + interval '4 s' AND slot_name = '%s'"
                              .formatted(slot.name()))
                      == 1);
        }
      } finally {
        slot.drop();
      }
    }
  }

  /** A message from the server. BackendKeyData starts with the process's number. */
  private static byte[] withInventedPid(DataInputStream in) throws IOException {
    byte type = in.readByte();
    int length = in.readInt();
    ByteBuffer message =
        ByteBuffer.allocate(1 + length).put(type).putInt(length).put(in.readNBytes(length - 4));
    return (type == 'K' ? message.putInt(5, Integer.MAX_VALUE) : message).array();
  }

  @Test
  @AlsoOnNewest
  void aRolesDefaultsNeitherEndTheCopyNorChangeItsValues() throws Exception {
    String user = source.namespace;
    List<String> defaults =
        new ArrayList<>(
            List.of(
                "statement_timeout = 1000",
                "lock_timeout = 1",
                "idle_in_transaction_session_timeout = 1000",
                "default_transaction_isolation = serializable",
                "array_nulls = off",
                "xmloption = document",
                "exit_on_error = on"));
    if (ServerVersion.POSTGRES_14_OR_LATER.isUnderTest()) {
      defaults.add("idle_session_timeout = 1000");
    }
    if (ServerVersion.POSTGRES_17_OR_LATER.isUnderTest()) {
      defaults.add("transaction_timeout = 1000");
    }
    for (Side side : List.of(source, destination)) {
      side.execute("CREATE ROLE %s SUPERUSER LOGIN PASSWORD 'secret'".formatted(user));
      defaults.forEach(setting -> side.execute("ALTER ROLE " + user + " SET " + setting));
    }
    source.execute(
        "CREATE TABLE t AS SELECT n, ARRAY['a', NULL] AS list, 'text'::xml AS fragment FROM "
            + source.engine.series(60),
        "ALTER TABLE t REPLICA IDENTITY FULL");
    scenario.sourceLogin(source.url(), user, "secret");
    scenario.destinationLogin(destination.url(), user, "secret");
    // With no key, the table is read in one transaction and loaded in one, which the cap prolongs.
    scenario.wholeJob("copyRowsPerSecond: 40");
    try (JobProcess job = JobProcess.run(scenario)) {
      job.await(() -> job.output().matches("(?s).*(Following the log|Resuming).*"));
      assertThat(job.output()).doesNotContain("Resuming");
    }
    scenario.assertSame(
        "SELECT n, list[2] IS NULL, fragment::text FROM " + source.namespace + ".t",
        "SELECT n, list[2] IS NULL, fragment::text FROM t");
    PostgresSource database =
        new PostgresSource(new Endpoint("source", source.url(), user, "secret"), source.catalog);
    try (Connection connection = database.connect()) {
      assertThat(Sql.strings(connection, "SELECT name FROM pg_settings WHERE source = 'user'"))
          .isEmpty();
    }
  }

  @Test
  void aReadOnlyUserFollowsThePublicationThatItsOwnerMade() throws Exception {
    String user = source.namespace;
    source.execute(
        "CREATE TABLE t (id int PRIMARY KEY)",
        "INSERT INTO t VALUES (1)",
        "CREATE ROLE %s SUPERUSER LOGIN PASSWORD 'secret'".formatted(user),
        "ALTER ROLE " + user + " SET default_transaction_read_only = on");
    scenario.sourceLogin(source.url(), user, "secret");
    scenario.wholeJob();
    String refusal = scenario.command("validate").refused("CREATE PUBLICATION").output();
    source.execute(refusal.replaceFirst("(?s).*(CREATE PUBLICATION [^;]*);.*", "$1"));
    scenario.sync();
    scenario.assertSame("SELECT * FROM t");
  }
}
