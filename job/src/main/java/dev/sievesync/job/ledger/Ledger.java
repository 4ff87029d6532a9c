package dev.sievesync.job.ledger;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.type.TypeReference;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.sievesync.job.engine.DestinationDatabase;
import dev.sievesync.job.engine.LogPosition;
import dev.sievesync.job.engine.Sql;
import dev.sievesync.job.engine.TableDesigner;
import dev.sievesync.udf.change.ChangeBatch;
import dev.sievesync.udf.problem.BadInputException;
import dev.sievesync.udf.problem.CannotContinueException;
import dev.sievesync.udf.row.Column;
import dev.sievesync.udf.row.ColumnType;
import dev.sievesync.udf.row.Kind;
import dev.sievesync.udf.row.TableName;
import java.io.UncheckedIOException;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * A job's two tables in the schema {@code sievesync_<job>}: each flow's phase and start position,
 * and for each lane the number of the last change applied.
 */
public final class Ledger {
  private static final int FORMAT = 1;
  private static final String PREFIX = "sievesync_";
  private static final ObjectMapper JSON = new ObjectMapper();

  private final DestinationDatabase database;
  private final Connection connection;
  private final String job;
  private final String flows;
  private final String lanes;

  public Ledger(DestinationDatabase database, Connection connection, String job) {
    this.database = database;
    this.connection = connection;
    this.job = job;
    this.flows = database.qualify(flowsTable(job));
    this.lanes = database.qualify(table(job, "lanes"));
  }

  /** A bookkeeping table of a job. */
  public static TableName table(String job, String name) {
    return new TableName("", PREFIX + job, PREFIX + name);
  }

  public static TableName flowsTable(String job) {
    return table(job, "flows");
  }

  public static boolean isBookkeeping(TableName table) {
    return table.namespace().startsWith(PREFIX)
        && table.name().matches(PREFIX + "(flows|lanes|owners_\\w+)");
  }

  public Map<String, LedgerEntry> read() throws SQLException {
    if (database.catalog(connection).describe(flowsTable(job)).isEmpty()) {
      return Map.of();
    }
    return Sql.list(connection, "SELECT * FROM " + flows, this::entry).stream()
        .collect(Collectors.toMap(LedgerEntry::flow, entry -> entry));
  }

  private LedgerEntry entry(ResultSet row) throws SQLException {
    if (row.getInt("format") != FORMAT) {
      throw new BadInputException(
          "%s has format %d, and this release reads format %d. Run the release that wrote it, or a later one."
              .formatted(flowsTable(job), row.getInt("format"), FORMAT));
    }
    try {
      return new LedgerEntry(
          row.getString("flow"),
          row.getString("incarnation"),
          Phase.valueOf(row.getString("phase")),
          new LogPosition(
              row.getString("start_server"),
              row.getString("start_file"),
              row.getLong("start_offset")),
          JSON.readValue(
              row.getString("fingerprint"), new TypeReference<Map<String, String>>() {}));
    } catch (JsonProcessingException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Creates what is missing. */
  public void create(TableDesigner designer) throws SQLException {
    String namespace = flowsTable(job).namespace();
    if (!designer.namespaceExists(namespace)) {
      Sql.execute(connection, designer.createNamespace(namespace));
    }
    ColumnType name = ColumnType.of(Kind.TEXT, "varchar", "").sized(64, 0);
    ColumnType text = ColumnType.of(Kind.TEXT, "text", "");
    ColumnType number = ColumnType.of(Kind.INTEGER, "bigint", "").sized(64, 0);
    createTable(
        designer,
        flowsTable(job),
        List.of("flow"),
        Stream.of(
            Map.entry("flow", name),
            Map.entry("format", number),
            Map.entry("incarnation", name),
            Map.entry("phase", name),
            Map.entry("start_server", text),
            Map.entry("start_file", text),
            Map.entry("start_offset", number),
            Map.entry("fingerprint", text)));
    createTable(
        designer,
        table(job, "lanes"),
        List.of("flow", "lane"),
        Stream.of(
            Map.entry("flow", name),
            Map.entry("lane", number),
            Map.entry("incarnation", name),
            Map.entry("applied", number)));
  }

  private void createTable(
      TableDesigner designer,
      TableName table,
      List<String> key,
      Stream<Map.Entry<String, ColumnType>> types)
      throws SQLException {
    List<Column> columns =
        types.map(type -> new Column(type.getKey(), type.getValue(), false)).toList();
    Sql.execute(
        connection,
        database.createTable(designer, table, designer.columnsFor(null, columns, key), key));
  }

  /** Replaces flows' entries in one transaction, and sets their lanes back to the start. */
  public void write(List<LedgerEntry> entries) throws SQLException {
    connection.setAutoCommit(false);
    for (LedgerEntry entry : entries) {
      Sql.update(connection, "DELETE FROM " + flows + " WHERE flow = ?", entry.flow());
      Sql.update(connection, "DELETE FROM " + lanes + " WHERE flow = ?", entry.flow());
      Sql.update(
          connection,
          "INSERT INTO " + flows + " VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
          entry.flow(),
          FORMAT,
          entry.incarnation(),
          entry.phase().name(),
          entry.start().server(),
          entry.start().file(),
          entry.start().offset(),
          JSON.valueToTree(entry.fingerprint()).toString());
      Sql.update(
          connection,
          "INSERT INTO %s SELECT flow, lane, incarnation, 0 FROM %s, (%s) numbers WHERE flow = ?"
              .formatted(
                  lanes,
                  flows,
                  IntStream.range(0, ChangeBatch.LANES)
                      .mapToObj(lane -> "SELECT " + lane + " AS lane")
                      .collect(joining(" UNION ALL "))),
          entry.flow());
    }
    connection.commit();
    connection.setAutoCommit(true);
  }

  /** Waits for the loads under way, which hold the entry by {@link #holdWhileCopying}. */
  public void advance(LedgerEntry entry, Phase phase) throws SQLException {
    Sql.update(
        connection,
        "UPDATE " + flows + " SET phase = ? WHERE flow = ? AND incarnation = ?",
        phase.name(),
        entry.flow(),
        entry.incarnation());
  }

  /** Keeps the flow in its copy until the open transaction ends, or throws if it has left it. */
  public void holdWhileCopying(LedgerEntry entry) throws SQLException {
    if (!Sql.exists(
        connection,
        "SELECT 1 FROM "
            + flows
            + " WHERE flow = ? AND incarnation = ? AND phase = ?"
            + database.shareLock(),
        entry.flow(),
        entry.incarnation(),
        Phase.COPYING.name())) {
      throw new CannotContinueException(
          "The destination has finished this job's copy, or the job was dropped, so this run's"
              + " state is out of date. Start from the latest state.");
    }
  }

  /** Locks lanes until the open transaction ends, and gives the last change applied in each. */
  public Map<Integer, Long> lockLanes(LedgerEntry entry, Set<Integer> wanted) throws SQLException {
    Map<Integer, Long> applied =
        Sql.list(
                connection,
                "SELECT lane, applied FROM %s WHERE flow = ? AND incarnation = ? AND lane IN (%s) ORDER BY lane FOR UPDATE"
                    .formatted(lanes, numbers(wanted)),
                row -> Map.entry(row.getInt(1), row.getLong(2)),
                entry.flow(),
                entry.incarnation())
            .stream()
            .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue));
    if (applied.size() < wanted.size()) {
      throw new CannotContinueException(
          "The job was dropped or started afresh while this run was writing. Nothing more was"
              + " written.");
    }
    return applied;
  }

  /** Records that locked lanes hold every change up to {@code sequence}. */
  public void markApplied(LedgerEntry entry, Set<Integer> locked, long sequence)
      throws SQLException {
    Sql.update(
        connection,
        "UPDATE %s SET applied = GREATEST(applied, ?) WHERE flow = ? AND lane IN (%s)"
            .formatted(lanes, numbers(locked)),
        sequence,
        entry.flow());
  }

  private static String numbers(Set<Integer> values) {
    return values.stream().map(Object::toString).collect(joining(", "));
  }

  /**
   * Removes the job's tables, and their schema unless it holds others. Says whether there were any.
   */
  public boolean drop(TableDesigner designer) throws SQLException {
    String namespace = designer.foldTableName(flowsTable(job).namespace());
    // The flows sort first: without them, what is left counts as no job at all.
    List<TableName> ours =
        database.catalog(connection).tables().stream()
            .filter(table -> table.namespace().equals(namespace) && isBookkeeping(table))
            .toList();
    for (TableName table : ours) {
      Sql.execute(connection, "DROP TABLE " + database.qualify(table));
    }
    if (!ours.isEmpty()) {
      designer.dropNamespaceIfEmpty(namespace);
    }
    return !ours.isEmpty();
  }
}
