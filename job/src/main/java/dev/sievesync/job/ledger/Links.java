package dev.sievesync.job.ledger;

import com.fasterxml.jackson.core.type.TypeReference;
import dev.sievesync.job.engine.Database;
import dev.sievesync.job.engine.DestinationDatabase;
import dev.sievesync.job.engine.Failures;
import dev.sievesync.job.engine.Json;
import dev.sievesync.job.engine.Sql;
import dev.sievesync.udf.row.Row;
import dev.sievesync.udf.row.TableName;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * What a flow tells other jobs, in its destination's {@code sievesync_links}. It is stored as JSON
 * under these names. Servers and tables are given as digests, so that any user may read it.
 *
 * @param feeds one for each route that is still to write
 * @param sharesWith the jobs whose rows the flow's present plan spares
 */
public record Links(List<Feed> feeds, List<String> sharesWith) {
  public static final Links NONE = new Links(List.of(), List.of());
  private static final int FORMAT = 1;

  /**
   * A table whose changes arrive somewhere.
   *
   * @param jobs those that carry them there, in the order in which a change passes them
   */
  public record Origin(String server, String table, List<String> jobs) {}

  /**
   * Where the changes to one destination table come from.
   *
   * @param beyond the origins of the source table, as its server knew them
   */
  public record Feed(String target, Origin source, List<Origin> beyond) {}

  /** By job, the links of the flows into a catalog, as far as the user may read them. */
  public static Map<String, List<Links>> readAll(Database database, Connection connection)
      throws SQLException {
    Map<String, List<Links>> all = new TreeMap<>();
    for (TableName table : database.catalog(connection).tables()) {
      if (Ledger.isBookkeeping(table) && table.name().equals(Ledger.linksTable("").name())) {
        try {
          all.put(Ledger.jobOf(table), read(database, connection, table, ""));
        } catch (SQLException e) {
          // Its job may just have been dropped.
          if (Failures.mayPass(e)) {
            throw e;
          }
        }
      }
    }
    return all;
  }

  private static List<Links> read(
      Database database, Connection connection, TableName table, String flow) throws SQLException {
    String query = "SELECT links FROM " + database.qualify(table) + " WHERE format = ?";
    return (flow.isEmpty()
            ? Sql.strings(connection, query, FORMAT)
            : Sql.strings(connection, query + " AND flow = ?", FORMAT, flow))
        .stream().map(json -> Json.read(json, new TypeReference<Links>() {})).toList();
  }

  /**
   * Makes the table if it is missing.
   *
   * @param readByJobs whether the destination can be another job's source, with another user
   */
  public static void prepare(
      DestinationDatabase database, Connection connection, String job, boolean readByJobs)
      throws SQLException {
    TableName table = Ledger.linksTable(job);
    if (database.catalog(connection).describe(table).isEmpty()) {
      new LedgerTables(database, connection, job).createLinks(database.designer(connection));
      if (readByJobs) {
        Sql.execute(connection, database.openToAll(table).toArray(String[]::new));
      }
    }
  }

  /** Writes only what has changed, so that an idle job leaves its destination idle. */
  public void write(DestinationDatabase database, Connection connection, String job, String flow)
      throws SQLException {
    TableName table = Ledger.linksTable(job);
    if (!read(database, connection, table, flow).equals(List.of(this))) {
      database
          .rows(connection)
          .upsert(
              table,
              LedgerTables.LINKS,
              LedgerTables.LINKS_KEY,
              List.of(Row.ofText(flow, Integer.toString(FORMAT), Json.write(this))));
    }
  }
}
