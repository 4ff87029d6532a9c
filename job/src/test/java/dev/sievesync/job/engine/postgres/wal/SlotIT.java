package dev.sievesync.job.engine.postgres.wal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sievesync.job.config.Endpoint;
import dev.sievesync.job.demo.ThrowawayServer;
import dev.sievesync.job.engine.jdbc.Sql;
import dev.sievesync.job.engine.postgres.PostgresSource;
import dev.sievesync.job.engine.source.LogEvent;
import dev.sievesync.job.engine.source.LogPosition;
import dev.sievesync.job.engine.source.LogReader;
import dev.sievesync.job.engine.source.LoggedTable;
import dev.sievesync.job.testing.JobProcess;
import dev.sievesync.job.testing.Patience;
import dev.sievesync.job.testing.PostgresTestEngine;
import dev.sievesync.job.testing.Servers;
import dev.sievesync.job.testing.Stories;
import dev.sievesync.udf.problem.PlanOutdatedException;
import dev.sievesync.udf.row.TableName;
import dev.sievesync.udf.row.TableSchema;
import java.nio.file.Files;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;
import org.apache.flink.util.FileUtils;
import org.junit.jupiter.api.Test;

/** A slot whose server or tables change under it. */
class SlotIT extends Stories {
  SlotIT() {
    super(new PostgresTestEngine(), new PostgresTestEngine());
  }

  @Test
  void aSlotDroppedUnderARunningJobStopsIt() throws Exception {
    source.execute("CREATE TABLE t (id int PRIMARY KEY)");
    scenario.wholeJob();
    String own =
        " FROM pg_replication_slots WHERE slot_name LIKE 'sievesync\\_" + scenario.name + "\\_%'";
    try (JobProcess job = JobProcess.run(scenario)) {
      job.awaitFollowing();
      Patience.await()
          .until(
              () -> {
                source.execute(
                    "SELECT pg_terminate_backend(active_pid)" + own,
                    "SELECT pg_drop_replication_slot(slot_name)" + own);
                return true;
              });

      job.end().failed("dropped or invalidated");
    }
    assertThat(source.rows("SELECT 1" + own)).isEmpty();
  }

  @Test
  void tablesMayBeAlteredDroppedAndRenamedUntilNoneIsLeft() throws Exception {
    List<String> names = List.of("a", "b", "c");
    names.forEach(name -> source.execute("CREATE TABLE " + name + " (id int PRIMARY KEY)"));
    Slot slot = slotOf(names);
    Slot empty = slotOf(List.of());
    String published =
        "SELECT tablename FROM pg_publication_tables WHERE pubname = '" + slot.name() + "'";
    try {
      slot.create(notice -> {});
      assertThat(altered(slot)).isEmpty();
      source.execute("ALTER TABLE a RENAME id TO key");
      assertThat(altered(slot)).extracting(TableName::name).containsExactly("a");
      source.execute("ALTER TABLE b RENAME TO other");
      assertThat(altered(slot)).extracting(TableName::name).containsExactly("a", "b");
      source.execute("DROP TABLE c");
      assertThat(altered(slot)).hasSize(3);
      assertThatThrownBy(slot::revise).isInstanceOf(PlanOutdatedException.class);

      empty.revise();
      assertThat(source.rows(published)).isEmpty();
      assertThat(altered(empty)).isEmpty();
      empty.drop();
      LogPosition start = empty.create(notice -> {});
      source.execute("INSERT INTO a VALUES (1)");
      readUntil(empty, start, empty.end(), () -> true);
    } finally {
      slot.drop();
    }
  }

  @Test
  void aPartitionFirstWrittenBetweenThePlanAndTheCopyIsNoticedIfItIsWrittenAgain()
      throws Exception {
    List<String> names = List.of("again", "once");
    for (String name : names) {
      source.execute(
          "CREATE TABLE %s (id int PRIMARY KEY) PARTITION BY RANGE (id)".formatted(name),
          "CREATE TABLE %1$s_low PARTITION OF %1$s FOR VALUES FROM (0) TO (10)".formatted(name));
    }
    Slot slot = slotOf(names);
    try {
      LogPosition start = slot.create(notice -> {});
      for (String name : names) {
        source.execute(
            "CREATE TABLE %1$s_high PARTITION OF %1$s FOR VALUES FROM (10) TO (20)".formatted(name),
            "INSERT INTO %s VALUES (10)".formatted(name));
      }
      LogPosition copied = slot.end();
      source.execute(
          "INSERT INTO once VALUES (1)",
          "INSERT INTO again VALUES (11)",
          "ALTER TABLE again DETACH PARTITION again_high",
          "ALTER TABLE once DETACH PARTITION once_high",
          "INSERT INTO once VALUES (2)");

      // The second reader is one that has restarted past the first writes.
      for (LogPosition from : List.of(start, copied)) {
        try (SlotReading reading = new SlotReading(slot, from, copied)) {
          reading.until(slot.end());
          assertThat(reading.abandoned).extracting(TableName::name).containsExactly("again");
          assertThat(reading.changes).extracting(LogEvent.RowChange::table).containsExactly(1, 1);
        }
        Patience.await().until(() -> source.rows(streamed(slot)).isEmpty());
      }
    } finally {
      slot.drop();
    }
  }

  private static List<TableName> altered(Slot slot) throws SQLException {
    try (Connection connection = slot.source().connect()) {
      return slot.drift(connection).altered();
    }
  }

  /** For all columns of these tables as they are now. The key of each is {@code id}. */
  private Slot slotOf(List<String> names) throws SQLException {
    PostgresSource database =
        new PostgresSource(
            Servers.endpoint("source", source.server, source.catalog), source.catalog);
    List<LoggedTable> tables = new ArrayList<>();
    try (Connection connection = database.connect()) {
      for (String name : names) {
        TableSchema table =
            database
                .catalog(connection)
                .describe(new TableName(source.catalog, source.namespace, name))
                .orElseThrow();
        Set<String> columns = Set.copyOf(table.columnNames());
        tables.add(new LoggedTable(table, columns, columns, Set.of("id")));
      }
    }
    return new Slot(database, "sievesync_" + scenario.name, tables);
  }

  private static String streamed(Slot slot) {
    return "SELECT 1 FROM pg_replication_slots WHERE active AND slot_name = '%s'"
        .formatted(slot.name());
  }

  @Test
  void aTableThatIsGoneWhenItsLargeValueIsFetchedIsAbandoned() throws Exception {
    source.execute(
        "CREATE TABLE t (id int PRIMARY KEY, n int, large text)",
        "ALTER TABLE t ALTER large SET STORAGE EXTERNAL",
        "INSERT INTO t VALUES (1, 1, repeat('x', 9000))");
    Slot slot = slotOf(List.of("t"));
    TableSchema table = slot.tables().get(0).schema();
    List<TableName> abandoned = new ArrayList<>();
    LogReader.Listener listener =
        new LogReader.Listener() {
          @Override
          public void accept(LogEvent event) {
            assertThat(event).isNotInstanceOf(LogEvent.RowChange.class);
          }

          @Override
          public void abandon(TableName name, String cause) {
            abandoned.add(name);
            throw new PlanOutdatedException(name, cause);
          }
        };
    try {
      LogPosition start = slot.create(notice -> {});
      source.execute("UPDATE t SET n = 2", "DROP TABLE t");

      assertThatThrownBy(() -> slot.reader(start, List.of(start)).run(listener))
          .isInstanceOf(PlanOutdatedException.class);
      assertThat(abandoned).containsExactly(table.name());
    } finally {
      slot.drop();
    }
  }

  /** The server ends a sender that it has not heard from for the socket timeout. */
  @Test
  void aReaderThatIsHeldUpKeepsItsSender() throws Exception {
    Endpoint endpoint =
        new Endpoint(
            "source",
            source.url() + "?socketTimeout=2",
            source.server.user(),
            source.server.password());
    Slot slot =
        new Slot(
            new PostgresSource(endpoint, source.catalog), "sievesync_" + scenario.name, List.of());
    try {
      LogPosition start = slot.create(notice -> {});
      readUntil(
          slot,
          start,
          slot.end(),
          () ->
              !source
                  .rows(
                      "SELECT 1 FROM pg_stat_replication JOIN pg_replication_slots ON pid = active_pid WHERE now() > backend_start + interval '3 s' AND slot_name = '%s'"
                          .formatted(slot.name()))
                  .isEmpty());
    } finally {
      slot.drop();
    }
  }

  /** The listener takes no event until {@code ready}. */
  private static void readUntil(
      Slot slot, LogPosition from, LogPosition end, Callable<Boolean> ready) throws Exception {
    LogReader reader = slot.reader(from, List.of());
    reader.run(
        new LogReader.Listener() {
          @Override
          public void accept(LogEvent event) {
            Patience.await().until(ready);
            assertThat(event).isNotInstanceOf(LogEvent.RowChange.class);
            if (event instanceof LogEvent.Boundary boundary
                && boundary.position().compareTo(end) >= 0) {
              reader.stop();
            }
          }

          @Override
          public void abandon(TableName table, String cause) {
            throw new AssertionError(cause);
          }
        });
  }

  @Test
  void anotherClusterAndARestoreAreToldFromAPromotion() throws Exception {
    try (ThrowawayServer server =
        Servers.startPostgres("restore_command=false", "hot_standby=off")) {
      Slot slot = slot(server);
      LogPosition start = slot.create(notice -> {});
      assertThatThrownBy(() -> slot(source.server).locate(start))
          .hasMessageContaining("system identifier");
      server.stop();
      copy(server, "data", "backup");
      server.launch();
      writeWal(server);
      LogPosition read = slot.end();
      assertThat(slot.locate(read)).isEqualTo(read);

      server.stop();
      FileUtils.deleteDirectory(server.folder().resolve("data").toFile());
      copy(server, "backup", "data");
      server.launch();
      assertThatThrownBy(() -> slot.locate(read)).hasMessageContaining("restored");

      server.stop();
      Files.createFile(server.folder().resolve("data/recovery.signal"));
      server.launch();
      writeWal(server);
      writeWal(server);
      assertThat(slot.end()).isGreaterThan(read);
      assertThat(slot.end().context()).isNotEqualTo(start.context());
      assertThatThrownBy(() -> slot.locate(read)).hasMessageContaining("restored");
      assertThat(slot.locate(start)).isEqualTo(start);
    }
  }

  private static Slot slot(ThrowawayServer server) {
    return new Slot(
        new PostgresSource(Servers.endpoint("source", server, "postgres"), "postgres"),
        "sievesync_restored",
        List.of());
  }

  private static void writeWal(ThrowawayServer server) throws SQLException {
    try (Connection connection = server.connect("postgres")) {
      Sql.execute(connection, "SELECT pg_logical_emit_message(true, 'test', repeat('x', 1000000))");
    }
  }

  /** The server insists on its files' owner and modes. */
  private static void copy(ThrowawayServer server, String from, String to) throws Exception {
    assertThat(
            new ProcessBuilder("cp", "-a", from, to)
                .directory(server.folder().toFile())
                .start()
                .waitFor())
        .isZero();
  }
}
