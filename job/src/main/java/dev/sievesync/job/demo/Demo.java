package dev.sievesync.job.demo;

import dev.sievesync.job.JobKinds;
import dev.sievesync.job.config.JobFile;
import dev.sievesync.job.config.JobSpec;
import dev.sievesync.job.engine.jdbc.Sql;
import dev.sievesync.job.runtime.Runner;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.function.Predicate;

/** Syncs a slice of a small shop from MariaDB to PostgreSQL, and shows both sides. */
public final class Demo {
  private static final String JOB =
      """
      name: demo
      source:      {url: "%s", user: %s, password: "%s"}
      destination: {url: "%s", user: %s, password: "%s"}
      %s\
      """;

  private static final String OBJECTS =
      """
      objects:
        - DBName: shop
          NewSchemaName: eu
          TableIncludes:
            - TableName: orders
              NewTableName: big_orders
              FilterCondition: "city in ('Berlin', 'Paris') and total >= 100"
              ColumnExcludes: [{ColumnName: card}]
      """;

  private static final String SLICE =
      "SELECT id, city, total FROM shop.orders WHERE city in ('Berlin', 'Paris') and total >= 100"
          + " ORDER BY id";

  private static final List<String> CHANGES =
      List.of(
          "UPDATE orders SET total = 140.00 WHERE id = 2",
          "UPDATE orders SET city = 'Oslo' WHERE id = 1",
          "UPDATE orders SET id = 30 WHERE id = 3",
          "DELETE FROM orders WHERE id = 5",
          "INSERT INTO orders VALUES (6, 'paris', 999.99, '4000-0006')");

  private Demo() {}

  /**
   * Returns whether the destination equalled the source's own SELECT each time. {@code verify} runs
   * that command on a job file.
   */
  public static boolean run(PrintWriter out, Predicate<Path> verify) throws Exception {
    out.println("Starting a throwaway MariaDB and PostgreSQL on loopback.");
    try (ThrowawayServer mariaDb = ThrowawayMariaDb.start();
        ThrowawayServer postgres = ThrowawayPostgres.start();
        Connection source = mariaDb.connect("");
        Connection destination = postgres.connect("postgres")) {
      Sql.execute(
          source,
          "CREATE DATABASE shop",
          "USE shop",
          "CREATE TABLE orders (id int PRIMARY KEY, city varchar(20), total decimal(8,2), card"
              + " varchar(20))",
          "INSERT INTO orders VALUES (1, 'Berlin', 250, '4000-0001'), (2, 'Paris', 40,"
              + " '4000-0002'), (3, 'BERLIN', 120.5, '4000-0003'), (4, 'Tokyo', 800, '4000-0004'),"
              + " (5, 'Paris', 310, '4000-0005')");
      // In the server's folder, the job's file and state go when the server does.
      Path file = mariaDb.folder.resolve("job.yaml");
      Files.writeString(
          file,
          JOB.formatted(
              mariaDb.url(""),
              mariaDb.user(),
              mariaDb.password(),
              postgres.url("postgres"),
              postgres.user(),
              postgres.password(),
              OBJECTS));
      JobSpec job = JobFile.read(file);
      out.println();
      out.print(OBJECTS);

      out.println("\nAfter the copy:");
      boolean copied = syncAndShow(job, source, destination, out);
      out.println("\nChanging the source:");
      for (String change : CHANGES) {
        out.println("  " + change);
        Sql.execute(source, change);
      }
      out.println("\nAfter following the log:");
      boolean followed = syncAndShow(job, source, destination, out);
      out.println("\nsievesync verify:");
      return verify.test(file) && copied && followed;
    }
  }

  private static boolean syncAndShow(
      JobSpec job, Connection source, Connection destination, PrintWriter out) throws Exception {
    new Runner(JobKinds.of(job), job, Runner.Until.CAUGHT_UP, Runner.Observer.SILENT).run();
    List<String> expected = rows(source, SLICE);
    List<String> actual = rows(destination, "SELECT * FROM eu.big_orders ORDER BY id");
    out.printf("  %-36s%s%n", "MariaDB shop.orders, filtered", "PostgreSQL eu.big_orders");
    for (int i = 0; i < Math.max(expected.size(), actual.size()); i++) {
      out.printf(
          "  %-36s%s%n",
          i < expected.size() ? expected.get(i) : "", i < actual.size() ? actual.get(i) : "");
    }
    return expected.equals(actual);
  }

  private static List<String> rows(Connection connection, String query) throws SQLException {
    return Sql.list(
        connection,
        query,
        row -> "%3s  %-8s %8s".formatted(row.getString(1), row.getString(2), row.getString(3)));
  }
}
