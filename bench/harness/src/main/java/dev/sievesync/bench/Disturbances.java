package dev.sievesync.bench;

import dev.sievesync.job.engine.jdbc.Sql;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** What happens to a job's other tables while a {@link BusyNeighbour} is measured. */
final class Disturbances {
  private static final String WAITING = "large";
  private static final String JOINED = Orders.TABLE + "_large";
  private static final int OPEN_TRANSACTION_SECONDS = 8;

  /** The least large table has it, and the load does not get that far. */
  private static final int HELD_ROW = 99_999;

  private static final int CROWD = 1_000;
  private static final int CROWD_ROWS = 100;
  private static final int ALTERATIONS = 5;

  private Disturbances() {}

  /** Makes a table with an index, under a name that the job does not take. */
  static void loadLargeTable(Slice slice, int rows) throws SQLException {
    try (Connection source = slice.connect()) {
      slice.server().load(source, WAITING, Orders.generate(slice.server(), 1, rows, 0));
      Sql.execute(source, "CREATE INDEX by_customer ON " + WAITING + " (customer)");
    }
  }

  /** The large table joins the job while a transaction is open at the source. */
  static Result joinLargeTable(Lane lane) throws Exception {
    Slice slice = lane.job.slice();
    BusyNeighbour neighbour = new BusyNeighbour(lane);
    Result result =
        neighbour.measure(
            Scenario.NEIGHBOUR,
            List.of(Orders.TABLE, JOINED),
            () -> {
              try (Connection open = slice.connect()) {
                rename(slice, WAITING, JOINED);
                neighbour.alsoWrite(JOINED);
                open.setAutoCommit(false);
                Sql.execute(open, "UPDATE " + JOINED + " SET revision = 1 WHERE id = " + HELD_ROW);
                TimeUnit.SECONDS.sleep(OPEN_TRANSACTION_SECONDS);
                open.rollback();
              }
              neighbour.awaitFollowing(2, 0);
              return true;
            });
    lane.remove();
    rename(slice, JOINED, WAITING);
    return result;
  }

  private static void rename(Slice slice, String from, String to) throws SQLException {
    slice.server().execute(slice.database(), "ALTER TABLE " + from + " RENAME TO " + to);
  }

  static void loadCrowd(Slice slice) throws SQLException {
    try (Connection source = slice.connect()) {
      for (String table : crowd()) {
        slice.server().load(source, table, Orders.generate(slice.server(), 1, CROWD_ROWS, 0));
      }
    }
  }

  private static List<String> crowd() {
    return IntStream.range(1, CROWD).mapToObj(i -> Orders.TABLE + "_" + i).toList();
  }

  /** Some of a thousand tables are altered, one after another, and so copied again. */
  static Result alterCrowd(Lane lane) throws Exception {
    Slice slice = lane.job.slice();
    BusyNeighbour neighbour = new BusyNeighbour(lane);
    neighbour.awaitFollowing(CROWD, 0);
    Result result =
        neighbour.measure(
            Scenario.CROWD,
            Stream.concat(Stream.of(Orders.TABLE), crowd().stream()).toList(),
            () -> {
              for (String table : crowd().subList(0, ALTERATIONS)) {
                long generation = neighbour.generation();
                slice
                    .server()
                    .execute(
                        slice.database(),
                        "ALTER TABLE %s ADD COLUMN %s int".formatted(table, lane.job.name()));
                neighbour.awaitFollowing(CROWD, generation + 1);
              }
              return true;
            });
    lane.remove();
    return result;
  }
}
