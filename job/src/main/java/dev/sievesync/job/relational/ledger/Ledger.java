package dev.sievesync.job.relational.ledger;

import com.fasterxml.jackson.core.type.TypeReference;
import dev.sievesync.job.config.Mode;
import dev.sievesync.job.engine.destination.DestinationDatabase;
import dev.sievesync.job.engine.destination.TableDesigner;
import dev.sievesync.job.engine.jdbc.RowLock;
import dev.sievesync.job.engine.jdbc.Sql;
import dev.sievesync.job.engine.source.LogPosition;
import dev.sievesync.job.support.Json;
import dev.sievesync.udf.problem.BadInputException;
import dev.sievesync.udf.problem.CannotContinueException;
import dev.sievesync.udf.row.Row;
import dev.sievesync.udf.row.TableName;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;

/** A job's tables in the schema {@code sievesync_<job>}, and above all its entry for each flow. */
public final class Ledger {
  private static final int FORMAT = 1;
  private static final String CURRENT = "flow = ? AND incarnation = ? AND generation = ?";

  private final DestinationDatabase database;
  private final Connection connection;
  private final String job;
  private final String flows;

  public Ledger(DestinationDatabase database, Connection connection, String job) {
    this.database = database;
    this.connection = connection;
    this.job = job;
    this.flows = database.qualify(Bookkeeping.flowsTable(job));
  }

  /** Other jobs' tables of the same name as {@code ours}. */
  public List<TableName> counterparts(TableName ours) throws SQLException {
    return database.catalog(connection).tables().stream()
        .filter(
            table ->
                Bookkeeping.includes(table)
                    && table.name().equals(ours.name())
                    && !Bookkeeping.belongsTo(job, table))
        .toList();
  }

  /** Whether another job writes to a table without a key, for which each has a scratch table. */
  public boolean hasOtherWriters(TableName keyless) throws SQLException {
    return !counterparts(Bookkeeping.scratchTable(job, keyless)).isEmpty();
  }

  public LaneMarks lanes() {
    return new LaneMarks(database, connection, Bookkeeping.table(job, "lanes"));
  }

  public Snapshots snapshots() {
    return new Snapshots(database, connection, Bookkeeping.table(job, "snapshots"));
  }

  public Reports reports() {
    return new Reports(database, connection, Bookkeeping.table(job, "reports"));
  }

  /** By flow name. */
  public Map<String, LedgerEntry> read() throws SQLException {
    if (database.catalog(connection).describe(Bookkeeping.flowsTable(job)).isEmpty()) {
      return Map.of();
    }
    return Sql.list(connection, "SELECT * FROM " + flows, this::entry).stream()
        .collect(Collectors.toMap(LedgerEntry::flow, entry -> entry));
  }

  /** Which job made a flow's entry. */
  public record Origin(String flow, String incarnation, boolean hasLog) {}

  /** Reads only what every format has, so that any job can be dropped. */
  public List<Origin> origins() throws SQLException {
    if (database.catalog(connection).describe(Bookkeeping.flowsTable(job)).isEmpty()) {
      return List.of();
    }
    return Sql.list(
        connection,
        "SELECT * FROM " + flows,
        row ->
            new Origin(
                row.getString("flow"),
                row.getString("incarnation"),
                !row.getString("mode").equals(Mode.FULL.name())));
  }

  private LedgerEntry entry(ResultSet row) throws SQLException {
    if (row.getInt("format") != FORMAT) {
      throw new BadInputException(
          "%s has format %d, and this release reads format %d. Run the release that wrote it, or a later one."
              .formatted(Bookkeeping.flowsTable(job), row.getInt("format"), FORMAT));
    }
    return new LedgerEntry(
        row.getString("flow"),
        row.getString("incarnation"),
        row.getInt("generation"),
        Phase.valueOf(row.getString("phase")),
        Mode.valueOf(row.getString("mode")),
        Json.read(row.getString("start_position"), new TypeReference<LogPosition>() {}),
        Json.read(row.getString("routes"), new TypeReference<Map<String, RouteRecord>>() {}));
  }

  /** Replaces entries in one transaction, which shuts out the writers of any earlier generation. */
  public void write(List<LedgerEntry> entries) throws SQLException {
    connection.setAutoCommit(false);
    for (LedgerEntry entry : entries) {
      Row row =
          Row.ofText(
              entry.flow(),
              Integer.toString(FORMAT),
              entry.incarnation(),
              Integer.toString(entry.generation()),
              entry.phase().name(),
              entry.mode().name(),
              Json.write(entry.start()),
              Json.write(entry.routes()));
      database
          .rows(connection)
          .upsert(
              Bookkeeping.flowsTable(job),
              LedgerTables.FLOWS,
              LedgerTables.FLOWS_KEY,
              List.of(row));
      lanes().handTo(entry);
    }
    connection.commit();
    connection.setAutoCommit(true);
  }

  /** Records that routes have to be copied again: those for which {@code cause} is not empty. */
  public void markStale(LedgerEntry entry, Function<RouteRecord, String> cause)
      throws SQLException {
    amend(entry, route -> route.staleBecause(cause.apply(route)));
  }

  /** Changes the records of a flow's routes, in one transaction. */
  public void amend(LedgerEntry entry, UnaryOperator<RouteRecord> change) throws SQLException {
    connection.setAutoCommit(false);
    Map<String, RouteRecord> routes =
        new TreeMap<>(
            read(
                    entry,
                    database.lockingSelect(
                        "*", Bookkeeping.flowsTable(job), CURRENT, RowLock.EXCLUSIVE))
                .routes());
    routes.replaceAll((id, route) -> change.apply(route));
    Sql.update(
        connection,
        "UPDATE " + flows + " SET routes = ? WHERE flow = ?",
        Json.write(routes),
        entry.flow());
    connection.commit();
    connection.setAutoCommit(true);
  }

  /** The entry as it is now. */
  public LedgerEntry current(LedgerEntry entry) throws SQLException {
    return read(entry, "SELECT * FROM " + flows + " WHERE " + CURRENT);
  }

  private LedgerEntry read(LedgerEntry entry, String query) throws SQLException {
    return Sql.first(
            connection, query, this::entry, entry.flow(), entry.incarnation(), entry.generation())
        .orElseThrow(Ledger::superseded);
  }

  /** Ends the copy in the open transaction, once the loads under way are over. */
  public void endCopy(LedgerEntry entry) throws SQLException {
    advance(entry, Phase.COPYING, Phase.INDEXING);
  }

  public void endIndexing(LedgerEntry entry) throws SQLException {
    advance(entry, Phase.INDEXING, entry.mode().follows() ? Phase.FOLLOWING : Phase.DONE);
  }

  private void advance(LedgerEntry entry, Phase from, Phase next) throws SQLException {
    Sql.update(
        connection,
        "UPDATE " + flows + " SET phase = ? WHERE " + CURRENT + " AND phase = ?",
        next.name(),
        entry.flow(),
        entry.incarnation(),
        entry.generation(),
        from.name());
  }

  /** Keeps the flow in its copy until the open transaction ends, or throws if it has left it. */
  public void holdWhileCopying(LedgerEntry entry) throws SQLException {
    if (!Sql.exists(
        connection,
        database.lockingSelect(
            "1", Bookkeeping.flowsTable(job), CURRENT + " AND phase = ?", RowLock.SHARED),
        entry.flow(),
        entry.incarnation(),
        entry.generation(),
        Phase.COPYING.name())) {
      throw superseded();
    }
  }

  static CannotContinueException superseded() {
    return new CannotContinueException(
        "The destination's record of this job is ahead of this run, or was dropped, so nothing more"
            + " was written. Run the job again, from its latest state.");
  }

  /**
   * Removes the job's tables, and their schema unless it holds others. Says whether there were any.
   */
  public boolean drop(TableDesigner designer) throws SQLException {
    String namespace = designer.foldTableName(Bookkeeping.flowsTable(job).namespace());
    // The flows sort first: without them, what is left counts as no job at all.
    List<TableName> ours =
        database.catalog(connection).tables().stream()
            .filter(
                table ->
                    designer.foldTableName(table.namespace()).equals(namespace)
                        && Bookkeeping.includes(table))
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
