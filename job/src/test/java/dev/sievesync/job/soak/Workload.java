package dev.sievesync.job.soak;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sievesync.job.engine.jdbc.Sql;
import dev.sievesync.job.testing.Side;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.HexFormat;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;

/** Seeded DML and DDL on a few awkward tables. It rides out its own server's restarts. */
final class Workload implements AutoCloseable {
  private static final int KEYS = 60_000;
  private static final int HOT_KEYS = 50;

  private final Side source;
  private final Random random;
  private final CompletableFuture<Long> commits;
  private volatile boolean running = true;

  static void createTables(Side source, Side destination) {
    String seats = "CREATE TABLE seats (id int PRIMARY KEY, seat int UNIQUE)";
    destination.create();
    destination.execute(seats);
    source.execute(
        seats,
        "INSERT INTO seats SELECT n, n FROM " + source.engine.series(HOT_KEYS),
        "CREATE TABLE bag (a int, n int)",
        "CREATE TABLE parents (id int PRIMARY KEY)",
        "CREATE TABLE children (parent int, n int, PRIMARY KEY (parent, n), FOREIGN KEY (parent)"
            + " REFERENCES parents (id) ON DELETE CASCADE ON UPDATE CASCADE)",
        "CREATE TABLE grandchildren (id int PRIMARY KEY, parent int, n int, FOREIGN KEY (parent, n)"
            + " REFERENCES children (parent, n) ON DELETE SET NULL ON UPDATE CASCADE)");
    source.execute(source.engine.logWholeRows("bag"));
    source.execute(
        "CREATE TABLE items (id int PRIMARY KEY, grp int, n int, large text)",
        "INSERT INTO items SELECT n, n % 10, 0, NULL FROM " + source.engine.series(KEYS),
        "CREATE TABLE words (word varchar(20), part int, n int, PRIMARY KEY (word, part))",
        "CREATE TABLE shard0 (id int PRIMARY KEY, n int)",
        "CREATE TABLE shard1 (id int PRIMARY KEY, n int)",
        "CREATE TABLE scratch (id int PRIMARY KEY, n int)");
  }

  Workload(Side source, long seed) {
    this.source = source;
    this.random = new Random(seed);
    this.commits = CompletableFuture.supplyAsync(this::run, task -> new Thread(task).start());
  }

  private long run() {
    long count = 0;
    while (running) {
      try (Connection connection = source.connect()) {
        connection.setAutoCommit(false);
        for (; running; count++) {
          for (int left = 1 + random.nextInt(4); left > 0; left--) {
            change(connection);
          }
          if (random.nextInt(10) == 0) {
            connection.rollback();
          }
          connection.commit();
          LockSupport.parkNanos(Duration.ofMillis(4).toNanos());
        }
      } catch (SQLException e) {
        // A random key was taken, or the server is down.
        LockSupport.parkNanos(Duration.ofMillis(20).toNanos());
      }
    }
    return count;
  }

  private void change(Connection connection) throws SQLException {
    int id = 1 + random.nextInt(random.nextBoolean() ? HOT_KEYS : KEYS);
    int small = random.nextInt(HOT_KEYS);
    int n = random.nextInt(10);
    int other = random.nextInt(HOT_KEYS);
    switch (random.nextInt(20)) {
      case 12 ->
          Sql.update(connection, "INSERT INTO bag VALUES (?, ?), (?, ?)", small, n, small, n);
      case 13 -> Sql.update(connection, "UPDATE bag SET n = ? WHERE a = ? AND n < 5", n, small);
      case 14 -> Sql.update(connection, "DELETE FROM bag WHERE a = ? AND n > ?", small, n);
      case 15 -> {
        Sql.update(connection, "UPDATE seats SET seat = NULL WHERE seat = ?", other);
        Sql.update(connection, "UPDATE seats SET seat = ? WHERE id = ?", other, small);
      }
      case 16, 17 -> {
        replace(connection, "parents", small, "VALUES (?)");
        Sql.update(connection, "INSERT INTO children VALUES (?, ?), (?, 10)", small, n, small);
        replace(connection, "grandchildren", other, "VALUES (?, " + small + ", " + n + ")");
      }
      case 18 -> {
        Sql.update(connection, "DELETE FROM parents WHERE id = ?", other);
        Sql.update(connection, "UPDATE parents SET id = ? WHERE id = ?", other, small);
      }
      case 0, 1 ->
          Sql.update(
              connection,
              "UPDATE items SET grp = ?, n = n + 1 WHERE id BETWEEN ? AND ?",
              n,
              id,
              id + 5);
      case 2 ->
          Sql.update(connection, "UPDATE items SET large = ? WHERE id = ?", incompressible(), id);
      case 3 -> Sql.update(connection, "DELETE FROM items WHERE id = ?", id);
      case 4 -> replace(connection, "items", id, "(id, grp, n) VALUES (?, " + n + ", 0)");
      case 5 -> {
        Sql.update(connection, "DELETE FROM items WHERE id = ?", small);
        Sql.update(connection, "UPDATE items SET id = ? WHERE id = ?", small, id);
      }
      case 6 -> {
        Sql.update(
            connection, "DELETE FROM words WHERE lower(word) = ? AND part = ?", "w" + small, n % 2);
        Sql.update(connection, "INSERT INTO words VALUES (?, ?, ?)", "w" + small, n % 2, n);
      }
      case 7 ->
          Sql.update(
              connection,
              "UPDATE words SET word = ?, n = ? WHERE lower(word) = ?",
              (n < 5 ? "w" : "W") + small,
              n,
              "w" + small);
      case 8, 9 -> {
        Sql.update(connection, "DELETE FROM shard" + (1 - n % 2) + " WHERE id = ?", small);
        replace(connection, "shard" + n % 2, small, "VALUES (?, " + n + ")");
      }
      case 10 -> Sql.update(connection, "DELETE FROM shard" + n % 2 + " WHERE id = ?", small);
      default -> replace(connection, "scratch", small, "(id, n) VALUES (?, " + n + ")");
    }
  }

  private static void replace(Connection connection, String table, int id, String values)
      throws SQLException {
    Sql.update(connection, "DELETE FROM " + table + " WHERE id = ?", id);
    Sql.update(connection, "INSERT INTO " + table + " " + values, id);
  }

  private String incompressible() {
    byte[] bytes = new byte[3_000];
    random.nextBytes(bytes);
    return HexFormat.of().formatHex(bytes);
  }

  @Override
  public void close() {
    running = false;
    assertThat(commits.join()).isPositive();
  }
}
