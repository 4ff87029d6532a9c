package dev.sievesync.job.relational.ledger;

import com.fasterxml.jackson.core.type.TypeReference;
import dev.sievesync.job.engine.destination.DestinationDatabase;
import dev.sievesync.job.engine.jdbc.Sql;
import dev.sievesync.job.support.Json;
import dev.sievesync.udf.problem.BadInputException;
import dev.sievesync.udf.row.Row;
import dev.sievesync.udf.row.TableName;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;

/** Keeps a job's {@link KnownTables} in one row. Each of its destination's catalogs has a copy. */
public record KnownTablesStore(DestinationDatabase database, Connection connection, String job) {
  private static final int FORMAT = 1;

  /** Empty until a run has stored them, which 0.1.0 did not. */
  public Optional<KnownTables> read() throws SQLException {
    TableName table = Bookkeeping.knownTable(job);
    if (database.catalog(connection).describe(table).isEmpty()) {
      return Optional.empty();
    }
    return Sql.first(
        connection,
        "SELECT * FROM " + database.qualify(table),
        row -> {
          if (row.getInt("format") != FORMAT) {
            throw new BadInputException(
                table + " was written by a later release. Run that release, or a later one.");
          }
          return Json.read(row.getString("known"), new TypeReference<KnownTables>() {});
        });
  }

  /** The caller holds the job's lock. */
  public void write(KnownTables known) throws SQLException {
    Optional<KnownTables> stored = read();
    if (stored.equals(Optional.of(known))) {
      return;
    }
    if (stored.isEmpty()) {
      new LedgerTables(database, connection, job).createKnown(database.designer(connection));
    }
    database
        .rows(connection)
        .upsert(
            Bookkeeping.knownTable(job),
            LedgerTables.KNOWN,
            LedgerTables.KNOWN_KEY,
            List.of(Row.ofText("source", Integer.toString(FORMAT), Json.write(known))));
  }
}
