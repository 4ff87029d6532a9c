package dev.sievesync.job.relational.flink.copy;

import static java.util.Objects.requireNonNull;

import dev.sievesync.job.engine.destination.TransactionlessDatabase;
import dev.sievesync.job.engine.jdbc.Failures;
import dev.sievesync.job.engine.source.Snapshot;
import dev.sievesync.job.relational.flink.FlowEvent;
import dev.sievesync.job.relational.ledger.CopyProgress;
import dev.sievesync.job.relational.ledger.Ledger;
import dev.sievesync.job.relational.ledger.Phase;
import dev.sievesync.job.relational.ledger.RouteRecord;
import dev.sievesync.job.relational.ledger.RouteState;
import dev.sievesync.job.relational.ledger.RouteStates;
import dev.sievesync.job.relational.plan.Assignment;
import dev.sievesync.job.relational.write.DestinationSession;
import dev.sievesync.job.relational.write.DroppedTables;
import dev.sievesync.job.relational.write.KeylessLoad;
import dev.sievesync.job.relational.write.Sweeper;
import dev.sievesync.job.relational.write.WitnessedWrite;
import dev.sievesync.udf.objects.Route;
import dev.sievesync.udf.row.Row;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Loads one range at a time, and records its progress in the ledger. Each batch is committed at
 * once, but for tables without a key. A method that returns false has found that the route is no
 * longer being copied, and has written nothing.
 */
final class RangeLoader {
  private record Open(Assignment plan, DestinationSession session) {}

  private final Supplier<Assignment> plans;
  private final Map<String, Long> rows = new HashMap<>();
  private volatile @Nullable Open open;
  private volatile @Nullable KeylessLoad keyless;

  RangeLoader(Supplier<Assignment> plans) {
    this.plans = plans;
  }

  private interface Step {
    boolean run(Open open, Connection connection) throws SQLException;
  }

  boolean isWanted(FlowEvent.CopyRange order) {
    return transact(order, (now, connection) -> isCopying(now, connection, order));
  }

  /** Call it once the range {@link #isWanted}. */
  Route route(FlowEvent.CopyRange order) {
    return requireNonNull(open).session().route(order.range().route());
  }

  void begin(FlowEvent.CopyRange order) throws SQLException {
    rows.clear();
    Route route = route(order);
    if (route.isKeyless()) {
      KeylessLoad load = new KeylessLoad(requireNonNull(open).plan().flow(), route.target());
      keyless = load;
      load.begin();
    }
  }

  boolean load(FlowEvent.CopyRange order, Route route, List<Row> batch) throws SQLException {
    return load(order, route, batch, CopyProgress::recordRows);
  }

  /** Loads a batch and ends its range, which must be of a table with a key. */
  boolean loadLast(FlowEvent.CopyRange order, Route route, List<Row> batch) throws SQLException {
    return load(order, route, batch, CopyProgress::recordDone);
  }

  private interface Recording {
    void record(CopyProgress progress, CopyProgress.Range range, long rows) throws SQLException;
  }

  private boolean load(FlowEvent.CopyRange order, Route route, List<Row> batch, Recording recording)
      throws SQLException {
    long soFar = rows.merge(route.id(), (long) batch.size(), Long::sum);
    KeylessLoad load = keyless;
    if (load != null) {
      load.add(route, batch);
    }
    return transact(
        order,
        (now, connection) -> {
          // With no transactions, the hold would come too late.
          if (now.plan().flow().destination() instanceof TransactionlessDatabase
              && !isCopying(now, connection, order)) {
            return false;
          }
          if (load == null && soFar == batch.size()) {
            WitnessedWrite witnessed = WitnessedWrite.ofLoad(now.plan(), route, connection, batch);
            witnessed.before();
            write(now, connection, route.id(), batch);
            witnessed.after();
          } else if (load == null) {
            requireLoaded(now, connection, order, soFar - batch.size());
            write(now, connection, route.id(), batch);
          }
          recording.record(
              ledger(now, connection).progress(now.plan().entry()), rangeOf(route, order), soFar);
          return hold(now, connection, order);
        });
  }

  /** The session may have been opened anew, on a server that lacks the range's earlier batches. */
  private static void requireLoaded(
      Open open, Connection connection, FlowEvent.CopyRange order, long rows) throws SQLException {
    if (ledger(open, connection).progress(open.plan().entry()).rows(order.range()) < rows
        && isCopying(open, connection, order)) {
      throw Failures.retry(order.range().route() + ": " + RouteStates.LOST_COMMITS);
    }
  }

  private static void write(Open open, Connection connection, String route, List<Row> batch)
      throws SQLException {
    DestinationSession session = open.session();
    // A range that is read again may have its rows there already.
    if (!session.writer(route).bulkLoad(batch)) {
      connection.rollback();
      session.writer(route).upsert(batch);
    }
    if (open.plan().entry().of(route).sweep() != RouteRecord.Sweep.NONE) {
      new Sweeper(open.plan().flow(), session.route(route)).see(connection, batch);
    }
  }

  /** The server ends a transaction that is idle, as a keyless load's is while no row passes. */
  void keepAlive() throws SQLException {
    KeylessLoad load = keyless;
    if (load != null) {
      load.keepAlive();
    }
  }

  boolean end(FlowEvent.CopyRange order, Snapshot seen) throws SQLException {
    Step done = (now, connection) -> recordDone(now, connection, order);
    try (KeylessLoad load = keyless) {
      keyless = null;
      return load == null
          ? transact(order, done)
          : load.commit(seen, connection -> done.run(requireNonNull(open), connection));
    }
  }

  /** For a range that has no rows. */
  boolean skip(FlowEvent.CopyRange order) {
    rows.clear();
    return transact(order, (now, connection) -> recordDone(now, connection, order));
  }

  /** One range stands for all the routes into a table without a key. */
  private boolean recordDone(Open now, Connection connection, FlowEvent.CopyRange order)
      throws SQLException {
    Route first = route(order);
    if (!first.isKeyless()) {
      requireLoaded(now, connection, order, rows.getOrDefault(first.id(), 0L));
    }
    for (Route route :
        first.isKeyless() ? now.plan().flow().routesInto(first.target()) : List.of(first)) {
      ledger(now, connection)
          .progress(now.plan().entry())
          .recordDone(rangeOf(route, order), rows.getOrDefault(route.id(), 0L));
      if (route.isKeyless() && rows.containsKey(route.id())) {
        WitnessedWrite.keylessLoaded(now.plan(), route, connection);
      }
    }
    return hold(now, connection, order);
  }

  /** Has the route planned again if its table is gone. */
  void suspendIfDropped(FlowEvent.CopyRange order) {
    transact(
        order,
        (now, connection) ->
            !DroppedTables.suspend(now.plan(), List.of(route(order)), connection).isEmpty());
  }

  /** Has the route planned again. */
  void suspend(FlowEvent.CopyRange order, String cause) {
    transact(
        order,
        (now, connection) -> {
          ledger(now, connection).states(now.plan().entry()).suspend(order.range().route(), cause);
          return true;
        });
  }

  private static CopyProgress.Range rangeOf(Route route, FlowEvent.CopyRange order) {
    CopyProgress.Range range = order.range();
    return new CopyProgress.Range(route.id(), range.cut(), range.number(), range.ranges());
  }

  private static boolean isCopying(Open open, Connection connection, FlowEvent.CopyRange order)
      throws SQLException {
    RouteState state =
        ledger(open, connection).states(open.plan().entry()).of(order.range().route());
    return state.phase() == Phase.COPYING && !state.isStale();
  }

  /** A load that came after the end of the copy could bring a deleted row back. */
  private static boolean hold(Open open, Connection connection, FlowEvent.CopyRange order)
      throws SQLException {
    return ledger(open, connection)
        .states(open.plan().entry())
        .hold(order.range().route(), Phase.COPYING);
  }

  private static Ledger ledger(Open open, Connection connection) {
    return open.plan().flow().ledger(connection);
  }

  private boolean transact(FlowEvent.CopyRange order, Step step) {
    Assignment plan = plans.get();
    if (!plan.has(order.range().route(), order.generation())) {
      return false;
    }
    Open now = openFor(plan);
    return now.session()
        .transact(
            connection -> {
              boolean wanted = step.run(now, connection);
              if (!wanted) {
                connection.rollback();
              }
              return wanted;
            });
  }

  private Open openFor(Assignment plan) {
    Open now = open;
    if (now == null || now.plan().serial() != plan.serial()) {
      Optional.ofNullable(now).ifPresent(old -> old.session().close());
      now = new Open(plan, new DestinationSession(plan.flow()));
      open = now;
    }
    return now;
  }

  /** Any thread may call it. */
  void abort() {
    Optional.ofNullable(open).ifPresent(now -> now.session().abort());
    Optional.ofNullable(keyless).ifPresent(KeylessLoad::close);
  }

  void close() {
    Optional.ofNullable(open).ifPresent(now -> now.session().close());
    Optional.ofNullable(keyless).ifPresent(KeylessLoad::close);
  }
}
