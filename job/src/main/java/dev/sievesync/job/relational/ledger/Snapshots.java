package dev.sievesync.job.relational.ledger;

import dev.sievesync.job.engine.destination.DestinationDatabase;
import dev.sievesync.job.engine.jdbc.RowLock;
import dev.sievesync.job.engine.jdbc.Sql;
import dev.sievesync.job.engine.source.Snapshot;
import dev.sievesync.job.support.Digest;
import dev.sievesync.udf.row.Row;
import dev.sievesync.udf.row.TableName;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;

/** For each table without a key, which of the log's transactions its copy holds. */
public final class Snapshots {
  private final DestinationDatabase database;
  private final Connection connection;
  private final TableName name;
  private final String table;

  Snapshots(DestinationDatabase database, Connection connection, TableName name) {
    this.database = database;
    this.connection = connection;
    this.name = name;
    this.table = database.qualify(name);
  }

  /**
   * Keeps other loads of the table out until the open transaction ends, and says whether one has
   * committed.
   */
  public boolean lock(String flow, TableName target) throws SQLException {
    database
        .rows(connection)
        .insertIfAbsent(
            name,
            LedgerTables.SNAPSHOTS,
            LedgerTables.SNAPSHOTS_KEY,
            List.of(Row.ofText(flow, name(target), "")));
    return !Sql.string(
            connection,
            database.lockingSelect("seen", name, "flow = ? AND target = ?", RowLock.EXCLUSIVE),
            flow,
            name(target))
        .isEmpty();
  }

  public void record(String flow, TableName target, String snapshot) throws SQLException {
    Sql.update(
        connection,
        "UPDATE " + table + " SET seen = ? WHERE flow = ? AND target = ?",
        snapshot,
        flow,
        name(target));
  }

  public Optional<Snapshot> read(String flow, TableName target) throws SQLException {
    return Sql.first(
        connection,
        "SELECT seen FROM " + table + " WHERE flow = ? AND target = ?",
        row -> Snapshot.fromJson(row.getString(1)),
        flow,
        name(target));
  }

  private static String name(TableName target) {
    return Digest.of(target.id());
  }
}
