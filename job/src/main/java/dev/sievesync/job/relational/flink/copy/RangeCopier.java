package dev.sievesync.job.relational.flink.copy;

import static java.util.Objects.requireNonNull;

import dev.sievesync.job.engine.jdbc.Failures;
import dev.sievesync.job.engine.jdbc.RowStream;
import dev.sievesync.job.engine.jdbc.Sql;
import dev.sievesync.job.engine.source.LogPosition;
import dev.sievesync.job.engine.source.Snapshot;
import dev.sievesync.job.engine.source.SourceDatabase;
import dev.sievesync.job.relational.flink.log.SyncSplit;
import dev.sievesync.job.relational.plan.Assignment;
import dev.sievesync.job.relational.plan.Flow;
import dev.sievesync.job.relational.read.CopyPace;
import dev.sievesync.job.relational.read.RangePlanner;
import dev.sievesync.job.relational.read.RangeQuery;
import dev.sievesync.job.runtime.Handoff;
import dev.sievesync.udf.change.Change;
import dev.sievesync.udf.change.ChangeBatch;
import dev.sievesync.udf.objects.Route;
import dev.sievesync.udf.row.Column;
import dev.sievesync.udf.row.Row;
import dev.sievesync.udf.row.TableSchema;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Reads ranges with the filter and the column list in the query. */
public final class RangeCopier {

  private final Flow flow;
  private final SourceDatabase source;
  private final Map<String, Integer> routePlaces = new HashMap<>();

  /** An empty value ends a range. */
  private final Handoff<Optional<ChangeBatch>> handoff;

  private final long batchBytes;

  private volatile @Nullable Connection connection;
  private int usualTimeout;
  private final int lane;
  private final CopyPace pace;
  private @Nullable Thread thread;

  public RangeCopier(Assignment plan, int lane, int parallelism) {
    this.flow = plan.flow();
    this.batchBytes = RowStream.BATCH_BYTES / plan.flows();
    this.handoff = new Handoff<>(batchBytes, 0);
    this.pace = CopyPace.of(flow.copyRowsPerSecond() / parallelism);
    this.source = flow.source();
    this.lane = lane;
    flow.routes().forEach(route -> routePlaces.put(route.id(), routePlaces.size()));
  }

  public void start(SyncSplit.Range range) {
    thread = handoff.produce("sievesync-copy", () -> copy(range));
  }

  /** Emits what has been read, and returns whether that was the end of the range. */
  public boolean emit(Consumer<ChangeBatch> output) {
    List<Optional<ChangeBatch>> ready = handoff.drain();
    ready.forEach(batch -> batch.ifPresent(output));
    return ready.contains(Optional.<ChangeBatch>empty());
  }

  public CompletableFuture<Void> available() {
    return handoff.available();
  }

  private void copy(SyncSplit.Range range) throws SQLException, InterruptedException {
    Route route = flow.routes().get(requireNonNull(routePlaces.get(range.route())));
    if (route.isKeyless()) {
      copyInOnePiece(route);
    } else {
      copyInSteps(route, range.bounds());
    }
    handoff.add(Optional.empty(), 0);
  }

  /**
   * Under a cap, one query for a whole range would fill the socket's buffers in a burst, and then
   * keep DDL waiting for as long as they take to drain. So each query reads about a second's rows.
   */
  private void copyInSteps(Route route, Row bounds) throws SQLException, InterruptedException {
    Connection open = connect();
    RangeQuery left = new RangeQuery(source, route, bounds.bytes(0), bounds.bytes(1));
    // A filter can keep the scan of a whole table silent for long.
    open.setNetworkTimeout(
        Runnable::run, RangePlanner.rangeColumn(route).isEmpty() ? 0 : usualTimeout);
    Optional<byte[]> cut;
    do {
      cut = pace.isCapped() ? left.cutAfter(open, pace.stepRows()) : Optional.empty();
      read(open, cut.map(left::before).orElse(left));
      // This also undoes what the filter has set, which would change how another table is spelt.
      open.rollback();
      left = cut.map(left::startingAt).orElse(left);
    } while (cut.isPresent());
  }

  /**
   * Rows with no key cannot take a replay, so all that go to one table are read in one snapshot.
   */
  private void copyInOnePiece(Route first) throws SQLException, InterruptedException {
    List<Route> routes = flow.routesInto(first.target());
    int place = requireNonNull(routePlaces.get(first.id()));

    Connection open = connect();
    Snapshot snapshot =
        flow.mode().follows()
            ? source.beginSnapshot(
                open, routes.stream().map(route -> route.source().name()).toList())
            : Snapshot.at(LogPosition.NONE);
    open.setNetworkTimeout(Runnable::run, 0);
    for (Route route : routes) {
      read(open, new RangeQuery(source, route, null, null));
    }
    open.close();
    connection = null;
    handoff.add(Optional.of(ChangeBatch.ofSnapshot(place, lane, snapshot.toJson())), 0);
  }

  private void read(Connection open, RangeQuery range) throws SQLException, InterruptedException {
    Route route = range.route();
    int place = requireNonNull(routePlaces.get(route.id()));
    // The filter's columns stay behind, as the query has applied it.
    List<Column> columns = route.layout().subList(0, route.targetNames().size());
    try (PreparedStatement query = range.prepare(open, columns)) {
      RowStream.read(
          source.rowSelect(),
          query,
          columns,
          pace.batchRows(),
          batchBytes,
          (rows, bytes) -> {
            pace.await(rows.size());
            handoff.add(
                Optional.of(
                    new ChangeBatch(
                        place,
                        lane,
                        ChangeBatch.Origin.COPY,
                        0,
                        rows.stream().map(row -> Change.upsert(0, row)).toList())),
                bytes);
          });
    } catch (SQLException e) {
      throw range.explain(e);
    }
  }

  /** A query that fails as its table was altered calls for a new plan. */
  public static SQLException explain(SourceDatabase source, Route route, SQLException failure)
      throws SQLException {
    TableSchema planned = route.source();
    if (!Failures.mayPass(failure)) {
      source.requireUnaltered(planned);
    }
    return Failures.about(planned.name() + ": the copy failed", failure);
  }

  private Connection connect() throws SQLException {
    Connection open = connection;
    if (open == null) {
      open = source.connect();
      connection = open;
      usualTimeout = open.getNetworkTimeout();
      // A dirty read could copy a row that is then rolled back, which no replay removes.
      open.setTransactionIsolation(Connection.TRANSACTION_READ_COMMITTED);
      open.setAutoCommit(false);
    }
    return open;
  }

  public void close() {
    Sql.abort(connection);
    handoff.close();
    if (thread != null) {
      thread.interrupt();
    }
  }
}
