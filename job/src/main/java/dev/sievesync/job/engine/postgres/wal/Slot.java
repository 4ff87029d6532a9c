package dev.sievesync.job.engine.postgres.wal;

import dev.sievesync.job.engine.jdbc.LiftedTimeout;
import dev.sievesync.job.engine.jdbc.Sql;
import dev.sievesync.job.engine.postgres.PostgresInheritance;
import dev.sievesync.job.engine.postgres.PostgresSource;
import dev.sievesync.job.engine.source.ChangeLog;
import dev.sievesync.job.engine.source.Drift;
import dev.sievesync.job.engine.source.LogEnd;
import dev.sievesync.job.engine.source.LogPosition;
import dev.sievesync.job.engine.source.LogReader;
import dev.sievesync.job.engine.source.LoggedTable;
import dev.sievesync.job.engine.source.Trace;
import dev.sievesync.udf.problem.Problems;
import dev.sievesync.udf.row.TableName;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;

/** A replication slot, with a {@link Publication} of the same name. */
public final class Slot implements ChangeLog {
  private static final long serialVersionUID = 1L;
  private static final long POLL_MILLIS = 50;
  private static final int FIRST_VERSION_WITH_FAILOVER = 17;

  private final PostgresSource source;
  private final String name;
  private final List<LoggedTable> tables;
  private final Alterations alterations;

  public Slot(PostgresSource source, String name, List<LoggedTable> tables) {
    this.source = source;
    this.name = name;
    this.tables = tables;
    this.alterations = new Alterations(publication(), tables);
  }

  PostgresSource source() {
    return source;
  }

  public String name() {
    return name;
  }

  List<LoggedTable> tables() {
    return tables;
  }

  /** Whether a slot can be marked for standbys to keep a copy of it. */
  static boolean canFailOver(Connection connection) throws SQLException {
    return connection.getMetaData().getDatabaseMajorVersion() >= FIRST_VERSION_WITH_FAILOVER;
  }

  /** A position that is only compared with others. */
  static LogPosition at(long lsn) {
    return new LogPosition("", "", lsn);
  }

  @Override
  public void check(Connection connection, Stage stage, Problems problems) throws SQLException {
    new SlotChecks(this, connection, problems).run(stage);
  }

  @Override
  public void checkTables(Connection connection, Problems problems) throws SQLException {
    new SlotChecks(this, connection, problems).runForTables();
  }

  /** A publication that is gone is the whole job's problem. */
  @Override
  public List<TableName> unlogged(Connection connection, List<TableName> among)
      throws SQLException {
    if (!publication().exists(connection)) {
      return List.of();
    }
    Set<TableName> published = publication().publishedWhole(connection);
    Set<TableName> partly = Descendants.partlyPublished(connection, source.name(), published);
    return among.stream()
        .filter(table -> !published.contains(table) || partly.contains(table))
        .toList();
  }

  @Override
  public LogPosition create(Consumer<String> notices) throws SQLException, InterruptedException {
    try (Connection connection = source.connect()) {
      dropSlot(connection);
      // The slot comes second: it waits for the writers that began before the publication.
      publication().create(connection);
      OpenTransactions.announce(connection, notices);
      long start;
      try (LiftedTimeout unused = new LiftedTimeout(connection)) {
        start =
            lsn(
                connection,
                "SELECT lsn - '0/0' FROM pg_create_logical_replication_slot(?, 'pgoutput'%s)"
                    .formatted(canFailOver(connection) ? ", failover => true" : ""),
                name);
      }
      // A commit can be in the WAL before the start and still be invisible, waiting for a standby.
      OpenTransactions.await(connection);
      return WalOrigin.of(connection).at(start);
    }
  }

  @Override
  public String checkStart(Connection connection, String startFrom) throws SQLException {
    new StartSlot(this, startFrom, connection).check();
    return "The job starts from a copy of the slot %1$s, which stays and still holds WAL. Once the job has started, drop it with SELECT pg_drop_replication_slot('%1$s');"
        .formatted(startFrom);
  }

  @Override
  public LogPosition createAt(String startFrom) throws SQLException, InterruptedException {
    try (Connection connection = source.connect()) {
      dropSlot(connection);
      return WalOrigin.of(connection)
          .at(
              lsn(
                  connection,
                  "SELECT lsn - '0/0' FROM pg_copy_logical_replication_slot(?::name, ?::name,"
                      + " false, 'pgoutput')",
                  startFrom,
                  name));
    }
  }

  /** The slot's own position decides this, which follows the reader's checkpoints. */
  @Override
  public long retainedBytes(Connection connection, LogPosition from) throws SQLException {
    return lsn(
        connection,
        "SELECT coalesce(max(pg_current_wal_lsn() - restart_lsn), 0) FROM pg_replication_slots"
            + " WHERE slot_name = ?",
        name);
  }

  @Override
  public LogPosition revise() throws SQLException {
    try (Connection connection = source.connect()) {
      publication().update(connection);
    }
    return end();
  }

  /** What a writer did to a table before it was published is not sent, so the copy must see it. */
  @Override
  public void awaitVisible(Consumer<String> notices) throws SQLException, InterruptedException {
    try (Connection connection = source.connect()) {
      OpenTransactions.announce(connection, notices);
      OpenTransactions.await(connection);
    }
  }

  SlotContinuity continuity() {
    return new SlotContinuity(source, name, publication());
  }

  Publication publication() {
    return new Publication(
        source,
        name,
        tables.stream()
            .flatMap(table -> PostgresInheritance.names(table.schema()).stream())
            .distinct()
            .toList());
  }

  /** The message's own commit is a record past it that the server flushes at once. */
  @Override
  public LogPosition end() throws SQLException {
    try (Connection connection = source.connect()) {
      Sql.execute(connection, "SET synchronous_commit = local");
      return WalOrigin.of(connection)
          .at(lsn(connection, "SELECT pg_logical_emit_message(true, 'sievesync', '') - '0/0'"));
    }
  }

  /**
   * A reader gets as far as the last whole record that is flushed. The WAL writer flushes whole
   * pages, and so can stop inside a record for as long as a transaction is open.
   */
  @Override
  public LogEnd peekEnd(Connection connection) throws SQLException {
    return Sql.first(
            connection,
            "SELECT pg_current_wal_flush_lsn() - '0/0', current_setting('wal_block_size')::int,"
                + " (extract(epoch FROM clock_timestamp()) * 1000)::bigint",
            row -> {
              long flushed = row.getLong(1);
              long page = row.getLong(2);
              return new LogEnd(at(flushed % page == 0 ? flushed - page : flushed), row.getLong(3));
            })
        .orElseThrow();
  }

  @Override
  public boolean protectWrites(Consumer<String> notices) throws SQLException {
    try (Connection connection = source.connect()) {
      boolean changed = new PublicationGuard(publication(), connection).protect(notices);
      // A generated column may come later, while no job is watching. Before the job has its slot,
      // though, the publication must stay older than the one that startFrom names.
      if (Sql.exists(connection, "SELECT 1 FROM pg_replication_slots WHERE slot_name = ?", name)) {
        publication().sendGeneratedColumns(connection);
      }
      return changed;
    }
  }

  @Override
  public Drift drift(Connection connection) throws SQLException {
    continuity().requireUsable(connection);
    return alterations.find(connection);
  }

  @Override
  public List<Trace> trace(List<Trace.Question> questions, LogPosition passed, boolean halted)
      throws SQLException {
    if (questions.stream().noneMatch(Trace.Question::differs)) {
      return Collections.nCopies(questions.size(), Trace.UNTOUCHED);
    }
    try (Connection connection = source.connect()) {
      // All DDL that the plan has seen lies before this.
      LogPosition until =
          WalOrigin.of(connection)
              .at(lsn(connection, "SELECT pg_current_wal_insert_lsn() - '0/0'"));
      List<Trace> traces = new ArrayList<>();
      for (Trace.Question question : questions) {
        traces.add(
            question.differs()
                ? new CatalogTracer(connection).trace(question, source.catalog(connection), until)
                : Trace.UNTOUCHED);
      }
      return traces;
    }
  }

  @Override
  public LogPosition locate(LogPosition saved) throws SQLException {
    continuity().requireHolds(saved);
    return saved;
  }

  /** Whether the server's process {@code pid} is the one that streams the slot. */
  boolean isStreamedBy(int pid) throws SQLException {
    try (Connection connection = source.connect()) {
      return Sql.exists(
          connection,
          "SELECT 1 FROM pg_replication_slots WHERE slot_name = ? AND active_pid = ?",
          name,
          pid);
    }
  }

  @Override
  public LogReader reader(LogPosition from, List<LogPosition> since) {
    return new WalReader(this, from, since);
  }

  @Override
  public List<String> drop() throws SQLException, InterruptedException {
    List<String> dropped = new ArrayList<>();
    try (Connection connection = source.connect()) {
      if (dropSlot(connection)) {
        dropped.add("replication slot " + name);
      }
      publication().drop(connection).ifPresent(dropped::add);
    }
    return dropped;
  }

  /** The caller holds the job's lock, so a session still on the slot is that of a killed run. */
  private boolean dropSlot(Connection connection) throws SQLException, InterruptedException {
    String ofSlot =
        " FROM pg_replication_slots WHERE slot_name = ? AND database = current_database()";
    while (Sql.exists(
        connection, "SELECT pg_terminate_backend(active_pid)" + ofSlot + " AND active", name)) {
      Thread.sleep(POLL_MILLIS);
    }
    return Sql.exists(connection, "SELECT pg_drop_replication_slot(slot_name)" + ofSlot, name);
  }

  static long lsn(Connection connection, String sql, Object... parameters) throws SQLException {
    return Long.parseLong(Sql.string(connection, sql, parameters));
  }
}
