package dev.sievesync.job.relational.lifecycle;

import static java.util.Objects.requireNonNull;

import dev.sievesync.job.engine.jdbc.Errands;
import dev.sievesync.job.engine.source.ChangeLog;
import dev.sievesync.job.engine.source.Drift;
import dev.sievesync.job.engine.source.LogPosition;
import dev.sievesync.job.engine.source.TableHistory;
import dev.sievesync.job.relational.ledger.Ledger;
import dev.sievesync.job.relational.ledger.LedgerEntry;
import dev.sievesync.job.relational.ledger.Lineage;
import dev.sievesync.job.relational.ledger.RouteRecord;
import dev.sievesync.job.relational.ledger.RouteState;
import dev.sievesync.job.relational.ledger.RouteStates;
import dev.sievesync.job.relational.plan.Assignment;
import dev.sievesync.job.relational.plan.Flow;
import dev.sievesync.job.relational.survey.NewTables;
import dev.sievesync.job.relational.write.TableWatch;
import dev.sievesync.udf.objects.Route;
import dev.sievesync.udf.problem.BadInputException;
import dev.sievesync.udf.problem.PlanOutdatedException;
import dev.sievesync.udf.row.TableName;
import dev.sievesync.udf.row.TableSchema;
import java.io.UncheckedIOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Looks for the reasons to plan again, both those in the ledger and those that no log shows. */
final class PlanWatch {
  private static final Logger LOG = LoggerFactory.getLogger(PlanWatch.class);

  private static final String REINDEXED = "its indexes have changed at the source";

  /** The log is kept between rounds, since it remembers what it has compared already. */
  private record Watched(Flow flow, LedgerEntry entry, ChangeLog log, TableWatch tables) {}

  private final List<Watched> flows;
  private final NewTables newTables;
  private final Map<String, Map<TableName, List<String>>> recordedTraces = new HashMap<>();

  PlanWatch(Setup setup) {
    newTables = new NewTables(setup.plan());
    flows =
        setup.plan().flows().stream()
            .map(
                flow ->
                    new Watched(
                        flow,
                        setup.entry(flow),
                        flow.log(),
                        new TableWatch(new Assignment(flow, setup.entry(flow), 1, 0))))
            .toList();
  }

  /** Throws for a stale route, and otherwise says whether every route has finished its copy. */
  boolean checkLedger() throws SQLException {
    boolean steady = true;
    for (Watched watched : flows) {
      steady &=
          Errands.ask(watched.flow().destination(), connection -> checkLedger(watched, connection));
    }
    return steady;
  }

  private static boolean checkLedger(Watched watched, Connection connection) throws SQLException {
    Map<String, RouteState> unsteady = states(watched, connection).unsteady();
    unsteady.forEach(
        (route, state) -> {
          if (state.isStale()) {
            throw new PlanOutdatedException(
                watched.entry().of(route).outline().source(), state.stale());
          }
        });
    requireGeneration(watched, connection);
    return unsteady.isEmpty();
  }

  /**
   * Throws if tables have come or were altered, or if other jobs have come or gone. A goal rests on
   * it, so it logs in anew, and asks the server that is the source now.
   */
  void checkServers() throws SQLException {
    for (Watched watched : following()) {
      try (Connection toSource = watched.flow().source().connect()) {
        checkServers(watched, toSource);
      }
    }
  }

  /**
   * The look that is repeated every few seconds. It throws as {@link #checkServers} does, and if
   * one of the next few tables was dropped or emptied at the destination.
   */
  void checkRoutinely() throws SQLException {
    for (Watched watched : following()) {
      Errands.run(watched.flow().source(), toSource -> checkServers(watched, toSource));
    }
    for (Watched watched : flows) {
      Errands.run(
          watched.flow().destination(),
          connection -> {
            requireGeneration(watched, connection);
            watched.tables().checkSome(connection);
          });
    }
  }

  private List<Watched> following() {
    return flows.stream().filter(watched -> watched.flow().mode().follows()).toList();
  }

  private void checkServers(Watched watched, Connection toSource) throws SQLException {
    Flow flow = watched.flow();
    Drift drift = watched.log().drift(toSource);
    List<TableName> altered = drift.altered();
    Errands.run(
        flow.destination(),
        connection -> {
          for (TableName table : drift.gaps()) {
            states(watched, connection).markStale(table, PlanOutdatedException.ALTERED);
          }
          if (!altered.isEmpty()) {
            throw new PlanOutdatedException(altered.get(0), PlanOutdatedException.ALTERED);
          }
          if (!drift.reindexed().isEmpty()) {
            throw new PlanOutdatedException(drift.reindexed().get(0), REINDEXED);
          }
          recordTraces(watched, drift.traces(), connection);
          refreshNeighbours(flow, toSource, connection);
        });
    Optional<String> cause = newTables.find(flow, toSource);
    if (cause.isPresent()) {
      throw new PlanOutdatedException(cause.get());
    }
  }

  /**
   * Throws if a table has other indexes. It is for a log that shows DDL, and is called when the
   * reader has passed some. Where the log has none, {@link #checkServers} learns of indexes from
   * the {@link Drift}. DDL on columns is left to the reader.
   */
  void checkIndexes() throws SQLException {
    for (Watched watched : flows) {
      List<TableSchema> planned = watched.flow().routes().stream().map(Route::source).toList();
      try (Connection connection = watched.flow().source().connect()) {
        Map<TableName, TableSchema> schemas =
            watched
                .flow()
                .source()
                .catalog(connection)
                .describeAll(planned.stream().map(TableSchema::name).distinct().toList());
        for (TableSchema table : planned) {
          TableSchema now = schemas.get(table.name());
          if (now != null
              && !now.indexes().equals(table.indexes())
              && now.shape().equals(table.shape())) {
            throw new PlanOutdatedException(table.name(), REINDEXED);
          }
        }
      }
    }
  }

  /**
   * Records the tables' latest traces. A rewrite shows as a change in all of them, so a VACUUM FULL
   * today and harmless DDL next week would otherwise add up to one.
   */
  private void recordTraces(
      Watched watched, Map<TableName, List<String>> traces, Connection connection)
      throws SQLException {
    if (traces.isEmpty() || traces.equals(recordedTraces.get(watched.flow().name()))) {
      return;
    }
    Ledger ledger = watched.flow().ledger(connection);
    LedgerEntry entry = requireNonNull(ledger.read().get(watched.flow().name()));
    Map<String, RouteRecord> amended = new HashMap<>();
    for (Route route : watched.flow().routes()) {
      List<String> now = traces.get(route.source().name());
      RouteRecord record = entry.of(route);
      if (now != null && !now.equals(record.traces())) {
        Lineage lineage = record.lineage();
        List<TableHistory> tables = new ArrayList<>(lineage.tables());
        tables.set(0, tables.get(0).withTraces(now));
        amended.put(
            route.id(),
            record.amended(
                record.outline(), now, lineage.withTables(tables, lineage.foreignKeys())));
      }
    }
    ledger.amend(entry.with(amended), amended.keySet());
    recordedTraces.put(watched.flow().name(), traces);
  }

  /** Returns false if it has given way before the last. */
  boolean checkAllTables(BooleanSupplier givesWay) throws SQLException {
    for (Watched watched : flows) {
      Errands.run(
          watched.flow().destination(),
          connection -> watched.tables().checkAll(connection, givesWay));
    }
    return !givesWay.getAsBoolean();
  }

  /**
   * Throws if the ledger's generation is past the plan's. A writer raises it when it finds that the
   * destination has lost commits, and the routes' states may then be those of earlier copies.
   */
  private static void requireGeneration(Watched watched, Connection connection)
      throws SQLException {
    if (watched.flow().ledger(connection).generation(watched.entry())
        > watched.entry().generation()) {
      throw new PlanOutdatedException("The job plans again: " + RouteStates.LOST_COMMITS);
    }
  }

  private static void refreshNeighbours(Flow flow, Connection toSource, Connection toDestination) {
    try {
      new Neighbours(flow).refresh(toSource, toDestination);
    } catch (SQLException | BadInputException | UncheckedIOException e) {
      // Another job may be half dropped. The next round tries again.
      LOG.debug("The job could not look for other jobs", e);
    }
  }

  /** By flow, a position past all that its source has committed. */
  Map<String, LogPosition> ends() throws SQLException {
    Map<String, LogPosition> ends = new HashMap<>();
    for (Watched watched : flows) {
      Flow flow = watched.flow();
      ends.put(flow.name(), flow.mode().follows() ? watched.log().end() : LogPosition.NONE);
    }
    return ends;
  }

  private static RouteStates states(Watched watched, Connection connection) {
    return watched.flow().ledger(connection).states(watched.entry());
  }
}
