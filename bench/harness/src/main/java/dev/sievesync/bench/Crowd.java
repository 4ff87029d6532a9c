package dev.sievesync.bench;

import dev.sievesync.job.engine.jdbc.Sql;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Many small tables that get DDL while a {@link BusyNeighbour} is measured.
 *
 * @param size how many tables the job has, the busy one included
 */
record Crowd(Slice slice, int size) {
  private static final int ROWS = 100;
  private static final int ALTERATIONS = 5;
  private static final int TRUNCATIONS = 15;

  void load() throws SQLException {
    try (Connection source = slice.connect()) {
      for (String table : tables()) {
        slice.server().load(source, table, Orders.generate(slice.server(), 1, ROWS, 0));
      }
    }
  }

  /** Each is altered once the job has followed the one before. */
  Result alterSome(Lane lane) throws Exception {
    return measure(
        lane,
        Scenario.CROWD,
        () -> {
          for (String table : tables().subList(0, ALTERATIONS)) {
            addColumn(lane, List.of(table), "one_");
          }
          return true;
        });
  }

  Result alterHalf(Lane lane) throws Exception {
    return measure(
        lane,
        Scenario.BURST,
        () -> {
          addColumn(lane, tables().subList(0, size / 2), "all_");
          return true;
        });
  }

  Result truncateOne(Lane lane) throws Exception {
    String table = tables().get(size - 2);
    return measure(
        lane,
        Scenario.TRUNCATE,
        () -> {
          try (Connection source = slice.connect()) {
            for (int revision = 1; revision <= TRUNCATIONS; revision++) {
              Sql.execute(
                  source,
                  "TRUNCATE TABLE " + table,
                  "INSERT INTO "
                      + table
                      + " "
                      + Orders.generate(slice.server(), 1, ROWS, revision));
              TimeUnit.SECONDS.sleep(1);
            }
          }
          return true;
        });
  }

  /** Returns once the destination has the column in each table, and follows them all again. */
  private void addColumn(Lane lane, List<String> tables, String prefix) throws Exception {
    // Each job adds its own, as the source outlives it.
    String column = prefix + lane.job.name();
    try (Connection source = slice.connect();
        Connection destination = lane.job.connect()) {
      for (String table : tables) {
        // The write has PostgreSQL's log show the DDL, as a migration under load would.
        Sql.execute(
            source,
            "ALTER TABLE %s ADD COLUMN %s int".formatted(table, column),
            "UPDATE %s SET revision = revision + 1 WHERE id = %d".formatted(table, ROWS));
      }
      String count = "SELECT count(*) FROM information_schema.columns WHERE column_name = ?";
      while (Integer.parseInt(Sql.string(destination, count, column))
          < tables.size() + alteredBefore(tables)) {
        lane.run().watch();
        TimeUnit.SECONDS.sleep(1);
      }
    }
    new BusyNeighbour(lane).awaitFollowing(size);
  }

  /** The tables get a column in their order. */
  private int alteredBefore(List<String> altered) {
    return tables().indexOf(altered.get(0));
  }

  private Result measure(Lane lane, Scenario scenario, Callable<?> disturbance) throws Exception {
    BusyNeighbour neighbour = new BusyNeighbour(lane);
    neighbour.awaitFollowing(size);
    List<String> copies = neighbour.copies();
    Result result =
        neighbour.measure(
            scenario,
            Stream.concat(Stream.of(Orders.TABLE), tables().stream()).toList(),
            disturbance);
    neighbour.requireNoCopySince(copies);
    return result;
  }

  private List<String> tables() {
    return IntStream.range(1, size).mapToObj(i -> Orders.TABLE + "_" + i).toList();
  }
}
