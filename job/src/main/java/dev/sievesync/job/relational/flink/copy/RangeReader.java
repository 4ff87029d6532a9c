package dev.sievesync.job.relational.flink.copy;

import dev.sievesync.job.engine.jdbc.RowStream;
import dev.sievesync.job.engine.jdbc.Sql;
import dev.sievesync.job.engine.source.LogPosition;
import dev.sievesync.job.engine.source.Snapshot;
import dev.sievesync.job.engine.source.SourceDatabase;
import dev.sievesync.job.relational.plan.Flow;
import dev.sievesync.job.relational.read.CopyPace;
import dev.sievesync.job.relational.read.RangePlanner;
import dev.sievesync.job.relational.read.RangeQuery;
import dev.sievesync.udf.objects.Route;
import dev.sievesync.udf.row.Column;
import dev.sievesync.udf.row.Row;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Reads ranges with the filter and the column list in the query. */
final class RangeReader {
  interface Receiver {
    void accept(Route route, List<Row> rows, long bytes) throws InterruptedException;
  }

  private record Reading(CopyPace pace, long batchBytes, Receiver receiver) {}

  private final SourceDatabase source;
  private volatile @Nullable Connection connection;
  private volatile boolean aborted;
  private int usualTimeout;

  RangeReader(SourceDatabase source) {
    this.source = source;
  }

  /** Returns which transactions it saw, for a table without a key. */
  Snapshot read(
      Flow flow, Route route, Row bounds, CopyPace pace, long batchBytes, Receiver receiver)
      throws SQLException, InterruptedException {
    Reading reading = new Reading(pace, batchBytes, receiver);
    if (route.isKeyless()) {
      return readInOnePiece(flow, flow.routesInto(route.target()), reading);
    }
    readInSteps(route, bounds, reading);
    return Snapshot.at(LogPosition.NONE);
  }

  /**
   * Under a cap, one query for a whole range would fill the socket's buffers in a burst, and then
   * keep DDL waiting for as long as they take to drain. So each query reads about a second's rows.
   */
  private void readInSteps(Route route, Row bounds, Reading reading)
      throws SQLException, InterruptedException {
    Connection open = connect();
    CopyPace pace = reading.pace();
    RangeQuery left = new RangeQuery(source, route, bounds.bytes(0), bounds.bytes(1));
    // A filter can keep the scan of a whole table silent for long.
    open.setNetworkTimeout(
        Runnable::run, RangePlanner.rangeColumn(route).isEmpty() ? 0 : usualTimeout);
    Optional<byte[]> cut;
    do {
      cut = pace.isCapped() ? left.cutAfter(open, pace.stepRows()) : Optional.empty();
      stream(open, cut.map(left::before).orElse(left), reading);
      // This also undoes what the filter has set, which would change how another table is printed.
      open.rollback();
      left = cut.map(left::startingAt).orElse(left);
    } while (cut.isPresent());
  }

  /**
   * Rows with no key cannot take a replay, so all that go to one table are read in one snapshot.
   */
  private Snapshot readInOnePiece(Flow flow, List<Route> routes, Reading reading)
      throws SQLException, InterruptedException {
    Connection open = connect();
    Snapshot snapshot =
        flow.mode().follows()
            ? source.beginSnapshot(
                open, routes.stream().map(route -> route.source().name()).toList())
            : Snapshot.at(LogPosition.NONE);
    Sql.untimed(open);
    for (Route route : routes) {
      stream(open, new RangeQuery(source, route, null, null), reading);
    }
    open.close();
    connection = null;
    return snapshot;
  }

  private void stream(Connection open, RangeQuery range, Reading reading)
      throws SQLException, InterruptedException {
    Route route = range.route();
    // The filter's columns stay behind, as the query has applied it.
    List<Column> columns = route.layout().subList(0, route.targetNames().size());
    try (PreparedStatement query = range.prepare(open, columns)) {
      RowStream.read(
          source.rowSelect(),
          query,
          columns,
          reading.pace().batchRows(),
          reading.batchBytes(),
          (rows, bytes) -> {
            reading.pace().await(rows.size());
            reading.receiver().accept(route, rows, bytes);
          });
    } catch (SQLException e) {
      throw range.explain(e);
    }
  }

  private Connection connect() throws SQLException {
    Connection open = connection;
    if (open == null) {
      open = source.connect();
      connection = open;
      if (aborted) {
        Sql.abort(open);
      }
      usualTimeout = open.getNetworkTimeout();
      // A dirty read could copy a row that is then rolled back, which no replay removes.
      open.setTransactionIsolation(Connection.TRANSACTION_READ_COMMITTED);
      open.setAutoCommit(false);
    }
    return open;
  }

  /** Any thread may call it. */
  void abort() {
    aborted = true;
    Sql.abort(connection);
  }
}
