package dev.sievesync.job.relational.flink.copy;

import dev.sievesync.job.engine.jdbc.Failures;
import dev.sievesync.job.relational.ledger.LedgerEntry;
import dev.sievesync.job.relational.ledger.RouteRecord;
import dev.sievesync.job.relational.plan.Flow;
import dev.sievesync.job.relational.write.DestinationSession;
import dev.sievesync.job.relational.write.KeylessLoad;
import dev.sievesync.job.relational.write.Sweeper;
import dev.sievesync.udf.objects.Route;
import dev.sievesync.udf.row.Row;
import dev.sievesync.udf.row.TableName;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Loads copied rows. What it was given is committed when a call returns, but for tables without a
 * key.
 */
public final class CopyLoader {
  private final Flow flow;
  private final LedgerEntry entry;
  private final DestinationSession session;
  private final Map<TableName, KeylessLoad> open = new HashMap<>();

  public CopyLoader(Flow flow, LedgerEntry entry) {
    this.flow = flow;
    this.entry = entry;
    this.session = new DestinationSession(flow);
  }

  public void load(Route route, List<Row> rows) {
    if (route.isKeyless()) {
      try {
        loadOf(route).add(route, rows);
      } catch (SQLException | RuntimeException e) {
        throw Failures.forFlink(e);
      }
      return;
    }
    session.transact(
        connection -> {
          flow.ledger(connection).holdWhileCopying(entry);
          // A restart reads a range again, and then its rows may be there already.
          if (!session.writer(route.id()).bulkLoad(rows)) {
            connection.rollback();
            flow.ledger(connection).holdWhileCopying(entry);
            session.writer(route.id()).upsert(rows);
          }
          if (entry.of(route).sweep() != RouteRecord.Sweep.NONE) {
            new Sweeper(flow, route).see(connection, rows);
          }
          return rows.size();
        });
  }

  /** Commits the rows of a table without a key. */
  public void finish(Route route, String snapshot) {
    try (KeylessLoad load = loadOf(route)) {
      open.remove(route.target());
      load.commit(snapshot);
    } catch (SQLException | RuntimeException e) {
      throw Failures.forFlink(e);
    }
  }

  public void keepAlive() {
    try {
      for (KeylessLoad load : open.values()) {
        load.keepAlive();
      }
    } catch (SQLException e) {
      throw Failures.forFlink(e);
    }
  }

  private KeylessLoad loadOf(Route route) throws SQLException {
    KeylessLoad load = open.get(route.target());
    if (load == null) {
      load = new KeylessLoad(flow, entry, route.target());
      open.put(route.target(), load);
      load.begin();
    }
    return load;
  }

  public void close() {
    session.close();
    open.values().forEach(KeylessLoad::close);
    open.clear();
  }
}
