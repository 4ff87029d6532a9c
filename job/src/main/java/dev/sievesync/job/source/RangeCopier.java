package dev.sievesync.job.source;

import static java.util.Objects.requireNonNull;

import dev.sievesync.job.engine.Failures;
import dev.sievesync.job.engine.RowSelect;
import dev.sievesync.job.engine.SourceDatabase;
import dev.sievesync.job.engine.Sql;
import dev.sievesync.job.plan.Flow;
import dev.sievesync.job.run.PlanOutdatedException;
import dev.sievesync.udf.change.Change;
import dev.sievesync.udf.change.ChangeBatch;
import dev.sievesync.udf.objects.Route;
import dev.sievesync.udf.row.Column;
import dev.sievesync.udf.row.Row;
import dev.sievesync.udf.row.TableSchema;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Reads ranges with the filter and the column list in the query. */
final class RangeCopier {
  private static final long BATCH_BYTES = 4 << 20;

  private static final int MOST_FETCHED_ROWS = 2_000;

  private final Flow flow;
  private final SourceDatabase source;
  private final Map<String, Integer> routePlaces = new HashMap<>();

  /** An empty value ends a range. */
  private final Handoff<Optional<ChangeBatch>> handoff = new Handoff<>(BATCH_BYTES, 0);

  private volatile @Nullable Connection connection;
  private int lane;

  RangeCopier(Flow flow, int reader) {
    this.flow = flow;
    this.source = flow.source();
    this.lane = reader;
    flow.routes().forEach(route -> routePlaces.put(route.id(), routePlaces.size()));
  }

  void start(SyncSplit.Range range) {
    handoff.produce("sievesync-copy", () -> copy(range));
  }

  /** Emits what has been read, and returns whether that was the end of the range. */
  boolean emit(Consumer<ChangeBatch> output) {
    List<Optional<ChangeBatch>> ready = handoff.drain();
    ready.forEach(batch -> batch.ifPresent(output));
    return ready.contains(Optional.<ChangeBatch>empty());
  }

  CompletableFuture<Void> available() {
    return handoff.available();
  }

  private void copy(SyncSplit.Range range) throws SQLException, InterruptedException {
    int place = requireNonNull(routePlaces.get(range.route()));
    Route route = flow.routes().get(place);
    // The filter's columns stay behind, as the query has applied it.
    List<Column> columns = route.layout().subList(0, route.targetNames().size());
    RowSelect select = source.rowSelect();
    Connection open = connect();
    try (PreparedStatement query = query(open, route, columns, range.bounds());
        ResultSet rows = query.executeQuery()) {
      List<Change> batch = new ArrayList<>();
      long bytes = 0;
      long largestRow = 0;
      while (rows.next()) {
        Row row = select.readRow(rows, columns);
        batch.add(Change.upsert(0, row));
        long rowBytes = row.heapBytes();
        bytes += rowBytes;
        if (rowBytes > largestRow) {
          largestRow = rowBytes;
          select.limitFetch(rows, (int) Math.min(BATCH_BYTES / largestRow + 1, MOST_FETCHED_ROWS));
        }
        if (bytes >= BATCH_BYTES) {
          hand(place, batch, bytes);
          batch = new ArrayList<>();
          bytes = 0;
        }
      }
      hand(place, batch, bytes);
    } catch (SQLException e) {
      if (!Failures.mayPass(e) && isAltered(route.source())) {
        throw new PlanOutdatedException(
            route.source().name() + ": the table was altered at the source");
      }
      throw Failures.about(route.source().name() + ": the copy failed", e);
    }
    open.commit();
    handoff.add(Optional.empty(), 0);
  }

  private boolean isAltered(TableSchema planned) throws SQLException {
    try (Connection fresh = source.connect()) {
      return source
          .catalog(fresh)
          .describe(planned.name())
          .filter(now -> now.shape().equals(planned.shape()))
          .isEmpty();
    }
  }

  private PreparedStatement query(Connection open, Route route, List<Column> columns, Row bounds)
      throws SQLException {
    List<String> where = new ArrayList<>();
    Optional<Column> key = RangePlanner.rangeColumn(route);
    List<byte[]> parameters = new ArrayList<>();
    for (int side = 0; side < 2; side++) {
      byte[] bound = bounds.bytes(side);
      if (bound != null) {
        where.add(source.quote(key.orElseThrow().name()) + (side == 0 ? " >= ?" : " < ?"));
        parameters.add(bound);
      }
    }
    PreparedStatement statement =
        source.rowSelect().prepareStreaming(open, source.select(open, route, columns, where));
    for (int i = 0; i < parameters.size(); i++) {
      source.bind(statement, i + 1, key.orElseThrow().type().kind(), parameters.get(i));
    }
    return statement;
  }

  /** A batch stays together, in key order, and the batches take the lanes in turn. */
  private void hand(int route, List<Change> rows, long bytes) throws InterruptedException {
    if (!rows.isEmpty()) {
      lane = (lane + 1) % ChangeBatch.LANES;
      handoff.add(Optional.of(new ChangeBatch(route, lane, ChangeBatch.Origin.COPY, rows)), bytes);
    }
  }

  private Connection connect() throws SQLException {
    Connection open = connection;
    if (open == null) {
      open = source.connect();
      connection = open;
      // A dirty read could copy a row that is then rolled back, which no replay removes.
      open.setTransactionIsolation(Connection.TRANSACTION_READ_COMMITTED);
      open.setAutoCommit(false);
    }
    return open;
  }

  void close() {
    Sql.abort(connection);
    handoff.close();
  }
}
