package dev.sievesync.job.engine.postgres;

import static java.util.stream.Collectors.joining;

import dev.sievesync.job.engine.ChangeLog;
import dev.sievesync.job.engine.LogPosition;
import dev.sievesync.job.engine.LogReader;
import dev.sievesync.job.engine.LoggedTable;
import dev.sievesync.job.engine.Sql;
import dev.sievesync.udf.problem.CannotContinueException;
import dev.sievesync.udf.problem.Problems;
import dev.sievesync.udf.row.TableName;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;

/** A replication slot and a publication of the same name, which holds only the chosen tables. */
final class Slot implements ChangeLog {
  private static final long serialVersionUID = 1L;
  private static final long POLL_MILLIS = 50;

  private final PostgresSource source;
  private final String name;
  private final List<LoggedTable> tables;

  Slot(PostgresSource source, String name, List<LoggedTable> tables) {
    this.source = source;
    this.name = name;
    this.tables = tables;
  }

  PostgresSource source() {
    return source;
  }

  String name() {
    return name;
  }

  List<LoggedTable> tables() {
    return tables;
  }

  static LogPosition at(long lsn) {
    return new LogPosition("", "", lsn);
  }

  @Override
  public void check(Connection connection, Stage stage, Problems problems) throws SQLException {
    new SlotChecks(this, connection, problems).run(stage);
  }

  @Override
  public LogPosition create(Consumer<String> notices) throws SQLException, InterruptedException {
    try (Connection connection = source.connect()) {
      dropSlot(connection);
      // The slot comes second: it waits for the writers that began before the publication.
      if (!isPublished(connection)) {
        Sql.execute(connection, "DROP PUBLICATION IF EXISTS " + name, createPublication());
      }
      announceWait(connection, notices);
      long start =
          lsn(
              connection,
              "SELECT lsn - '0/0' FROM pg_create_logical_replication_slot(?, 'pgoutput')",
              name);
      // A commit can be in the WAL before the start and still be invisible, waiting for a standby.
      awaitOpenTransactions(connection);
      return at(start);
    }
  }

  @Override
  public LogPosition revise(Consumer<String> notices) throws SQLException, InterruptedException {
    try (Connection connection = source.connect()) {
      if (!isPublished(connection)) {
        Sql.execute(connection, alterPublication());
      }
      // What a writer did to a table before it was published is not sent, so the copy must see it.
      announceWait(connection, notices);
      LogPosition position = end();
      awaitOpenTransactions(connection);
      return position;
    }
  }

  private static void announceWait(Connection connection, Consumer<String> notices)
      throws SQLException {
    if (Sql.exists(connection, "SELECT 1 FROM pg_stat_activity WHERE backend_xid IS NOT NULL")) {
      notices.accept(
          "Waiting for the source's open transactions to end, so that the copy misses none.");
    }
  }

  private static void awaitOpenTransactions(Connection connection)
      throws SQLException, InterruptedException {
    String horizon = Sql.string(connection, "SELECT txid_current()");
    while (!Sql.exists(
        connection,
        "SELECT 1 WHERE txid_snapshot_xmin(txid_current_snapshot()) > ?::bigint",
        horizon)) {
      Thread.sleep(POLL_MILLIS);
    }
  }

  String createPublication() {
    return "CREATE PUBLICATION %s FOR TABLE %s WITH (publish_via_partition_root = true)"
        .formatted(name, tableList());
  }

  String alterPublication() {
    return "ALTER PUBLICATION %s SET TABLE %s".formatted(name, tableList());
  }

  private String tableList() {
    return tables.stream()
        .map(table -> source.qualify(table.schema().name()))
        .collect(joining(", "));
  }

  /** Whether the publication sends every change of exactly these tables. An owner may make it. */
  boolean isPublished(Connection connection) throws SQLException {
    return hasPublication(connection)
        && published(connection)
            .equals(
                tables.stream().map(table -> table.schema().name()).collect(Collectors.toSet()));
  }

  private boolean hasPublication(Connection connection) throws SQLException {
    return Sql.exists(
        connection,
        "SELECT 1 FROM pg_publication WHERE pubname = ? AND pubinsert AND pubupdate AND pubdelete"
            + " AND pubtruncate AND pubviaroot",
        name);
  }

  private Set<TableName> published(Connection connection) throws SQLException {
    // Row filters and column lists are columns that older servers lack.
    return Set.copyOf(
        Sql.list(
            connection,
            """
            SELECT nspname, relname FROM pg_publication p
            JOIN pg_publication_rel r ON prpubid = p.oid
            JOIN pg_class c ON c.oid = prrelid JOIN pg_namespace n ON n.oid = relnamespace
            WHERE pubname = ? AND to_jsonb(r) ->> 'prqual' IS NULL AND to_jsonb(r) ->> 'prattrs' IS NULL
            """,
            row -> new TableName(source.name(), row.getString(1), row.getString(2)),
            name));
  }

  /** The message's own commit is a record past it that the server flushes at once. */
  @Override
  public LogPosition end() throws SQLException {
    try (Connection connection = source.connect()) {
      Sql.execute(connection, "SET synchronous_commit = local");
      return at(lsn(connection, "SELECT pg_logical_emit_message(true, 'sievesync', '') - '0/0'"));
    }
  }

  @Override
  public List<TableName> silentlyAltered() throws SQLException {
    try (Connection connection = source.connect()) {
      requireUsable(connection);
      Set<TableName> published = published(connection);
      List<TableName> altered = new ArrayList<>();
      for (LoggedTable table : tables) {
        if (!published.contains(table.schema().name())
            || !table.isAsPlanned(source.catalog(connection))) {
          altered.add(table.schema().name());
        }
      }
      return altered;
    }
  }

  /** Throws unless the slot still holds everything from {@code position} on. */
  void requireHolds(LogPosition position) throws SQLException {
    try (Connection connection = source.connect()) {
      requireUsable(connection);
      long confirmed =
          lsn(
              connection,
              "SELECT confirmed_flush_lsn - '0/0' FROM pg_replication_slots WHERE slot_name = ?",
              name);
      if (confirmed > position.offset()) {
        throw new CannotContinueException(
            lost(
                "it has moved past the job's saved state, which is lost or an old one. Restore the"
                    + " latest state if you can"));
      }
    }
  }

  private void requireUsable(Connection connection) throws SQLException {
    Optional<String> damage = damage(connection);
    if (damage.isPresent()) {
      throw new CannotContinueException(damage.get());
    }
  }

  /** What keeps a slot that the job has made from being read, if anything does. */
  Optional<String> damage(Connection connection) throws SQLException {
    if (!Sql.exists(
        connection,
        "SELECT 1 FROM pg_replication_slots WHERE slot_name = ? AND wal_status IS DISTINCT FROM"
            + " 'lost'",
        name)) {
      return Optional.of(lost("it was dropped or invalidated"));
    }
    return hasPublication(connection)
        ? Optional.empty()
        : Optional.of(lost("its publication was altered or dropped"));
  }

  private String lost(String cause) {
    return "source: the replication slot %s no longer has the changes that this job needs: %s. To copy again, run `sievesync drop`, then run the job with `existing: replace`."
        .formatted(name, cause);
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
      if (Sql.exists(connection, "SELECT 1 FROM pg_publication WHERE pubname = ?", name)) {
        if (Sql.exists(
            connection,
            "SELECT 1 FROM pg_publication WHERE pubname = ? AND pg_has_role(pubowner, 'USAGE')",
            name)) {
          Sql.execute(connection, "DROP PUBLICATION " + name);
          dropped.add("publication " + name);
        } else {
          dropped.add(
              "job's use of its publication, which another user owns. Have them run: DROP"
                  + " PUBLICATION "
                  + name);
        }
      }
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

  private static long lsn(Connection connection, String sql, Object... parameters)
      throws SQLException {
    return Long.parseLong(Sql.string(connection, sql, parameters));
  }
}
