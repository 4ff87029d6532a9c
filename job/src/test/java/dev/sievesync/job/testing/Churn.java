package dev.sievesync.job.testing;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sievesync.job.engine.jdbc.Sql;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;

/** Keeps changing the table {@code items} at the source, from a seed. */
public final class Churn implements AutoCloseable {
  public static final int HOT_KEYS = 20;
  public static final String FILTER = "grp < 5";
  public static final String SLICE = "SELECT * FROM items WHERE " + FILTER;
  public static final String OBJECTS =
      "TableIncludes: [{TableName: items, FilterCondition: \"" + FILTER + "\"}]";

  /** The rows up to here are left to the test's own transactions. */
  public static final int RESERVED = 200;

  private final CompletableFuture<Long> transactions;
  private volatile boolean running = true;

  public static void createTable(Side source, int rows) {
    source.execute(
        "CREATE TABLE items (id int PRIMARY KEY, grp int, version int NOT NULL, pad varchar(200))",
        "INSERT INTO items SELECT n, CASE WHEN n <= %d THEN 0 ELSE n %% 10 END, 0, repeat('x', 150) FROM %s"
            .formatted(RESERVED, source.engine.series(rows)));
  }

  public Churn(Side source, int rows, long seed) {
    transactions =
        CompletableFuture.supplyAsync(
            () -> churn(source, rows, new Random(seed)), task -> new Thread(task).start());
  }

  private long churn(Side source, int rows, Random random) {
    long count = 0;
    try (Connection connection = source.connect()) {
      connection.setTransactionIsolation(Connection.TRANSACTION_READ_COMMITTED);
      connection.setAutoCommit(false);
      for (int fresh = rows + 1; running; fresh++, count++) {
        Sql.update(
            connection,
            "UPDATE items SET version = version + 1 WHERE id BETWEEN 1 AND ?",
            HOT_KEYS);
        int id = random.nextInt(RESERVED + 1, fresh);
        switch (random.nextInt(4)) {
          case 0 ->
              Sql.update(
                  connection,
                  "UPDATE items SET grp = ?, version = version + 1 WHERE id BETWEEN ? AND ?",
                  random.nextInt(10),
                  id,
                  id + 20);
          case 1 ->
              Sql.update(connection, "DELETE FROM items WHERE id BETWEEN ? AND ?", id, id + 10);
          case 2 ->
              Sql.update(
                  connection,
                  "UPDATE items SET id = ?, version = version + 1 WHERE id = ?",
                  fresh,
                  id);
          default ->
              Sql.update(
                  connection,
                  "INSERT INTO items VALUES (?, ?, 0, 'new')",
                  fresh,
                  random.nextInt(10));
        }
        connection.commit();
        // Paces the load, so that it leaves the job some of the machine.
        LockSupport.parkNanos(Duration.ofMillis(5).toNanos());
      }
      return count;
    } catch (SQLException e) {
      throw new IllegalStateException(e);
    }
  }

  @Override
  public void close() {
    running = false;
    assertThat(transactions.join()).isPositive();
  }
}
