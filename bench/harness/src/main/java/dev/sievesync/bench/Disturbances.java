package dev.sievesync.bench;

import dev.sievesync.job.engine.jdbc.Sql;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.concurrent.TimeUnit;

/** What happens to a large table in the job of a {@link BusyNeighbour}. */
final class Disturbances {
  private static final String WAITING = "large";
  private static final String JOINED = Orders.TABLE + "_large";
  private static final int OPEN_TRANSACTION_SECONDS = 8;

  /** The least large table has it, and the load does not get that far. */
  private static final int HELD_ROW = 99_999;

  /** Its score is 0, so it passes every filter. */
  private static final int PROBED_ROW = 99_900;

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
    return neighbour.measure(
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
          neighbour.awaitFollowing(2);
          return true;
        });
  }

  /**
   * Times ADD COLUMN on the table that has joined, until a write after it is at the destination.
   */
  static Result alterLargeTable(Lane lane) throws Exception {
    Assignment job = lane.job;
    BusyNeighbour neighbour = new BusyNeighbour(lane);
    List<String> copies = neighbour.copies();
    // Each job adds its own, as the source outlives it.
    String column = job.name();
    Usage before = lane.run().usage();
    try (Connection source = job.slice().connect();
        Connection destination = job.connect()) {
      Sql.execute(
          source, "ALTER TABLE %s ADD COLUMN %s int NOT NULL DEFAULT 7".formatted(JOINED, column));
      long altered = System.nanoTime();
      Sql.execute(
          source,
          "UPDATE %s SET revision = revision + 1, %s = 8 WHERE id = %d"
              .formatted(JOINED, column, PROBED_ROW));
      String revision = "SELECT revision FROM " + JOINED + " WHERE id = " + PROBED_ROW;
      String wanted = Sql.string(source, revision);
      Await.until(
          job.name() + " follows ADD COLUMN",
          () -> Sql.string(destination, revision).equals(wanted));
      double seconds = (System.nanoTime() - altered) / 1e9;
      Usage usage = lane.run().usage().since(before);
      neighbour.requireNoCopySince(copies);
      String sum =
          "SELECT concat(count(%1$s), ' ', sum(%1$s)) FROM %2$s WHERE ".formatted(column, JOINED);
      if (!Sql.string(source, sum + job.slice().filter())
          .equals(Sql.string(destination, sum + "1 = 1"))) {
        throw new BenchmarkFailure(
            job.name() + " has other values in the new column than the source");
      }
      return Result.of(job, Scenario.ALTER, seconds, usage, "");
    }
  }

  static void withdrawLargeTable(Slice slice) throws SQLException {
    rename(slice, JOINED, WAITING);
  }

  private static void rename(Slice slice, String from, String to) throws SQLException {
    slice.server().execute(slice.database(), "ALTER TABLE " + from + " RENAME TO " + to);
  }
}
