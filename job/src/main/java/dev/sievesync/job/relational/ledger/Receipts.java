package dev.sievesync.job.relational.ledger;

import dev.sievesync.job.engine.destination.DestinationDatabase;
import dev.sievesync.job.engine.jdbc.Sql;
import dev.sievesync.udf.row.Row;
import dev.sievesync.udf.row.TableName;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * For each lane, the latest generation whose plan its writer has taken up. A set-up never writes
 * it, so it shows a lost generation even after a set-up has used that number again.
 */
public record Receipts(
    DestinationDatabase database, Connection connection, TableName name, String flow) {
  /** In place of a lane: the generation in which every route was suspended for lost commits. */
  public static final int RECOVERY = -1;

  /** By lane. */
  public Map<Integer, Integer> read() throws SQLException {
    return Sql.list(
            connection,
            "SELECT lane, generation FROM " + database.qualify(name) + " WHERE flow = ?",
            row -> Map.entry(row.getInt(1), row.getInt(2)),
            flow)
        .stream()
        .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue));
  }

  void clear() throws SQLException {
    Sql.update(connection, "DELETE FROM " + database.qualify(name) + " WHERE flow = ?", flow);
  }

  public void write(Set<Integer> lanes, int generation) throws SQLException {
    database
        .rows(connection)
        .upsert(
            name,
            LedgerTables.RECEIPTS,
            LedgerTables.RECEIPTS_KEY,
            lanes.stream()
                .sorted()
                .map(lane -> Row.ofText(flow, lane.toString(), Integer.toString(generation)))
                .toList());
  }
}
