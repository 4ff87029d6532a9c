package dev.sievesync.job.soak;

import dev.sievesync.job.engine.jdbc.Sql;
import dev.sievesync.job.testing.Patience;
import dev.sievesync.job.testing.Scenario;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * Has one table after another copied again, by marking it stale as a repair does. It leaves half of
 * the tables alone, since a new copy would hide a change that the log had lost.
 */
final class Recopies implements AutoCloseable {
  private static final List<String> TABLES =
      List.of("items", "words", "seats", "bag", "shard0", "shard1", "children", "grandchildren");

  private final Scenario scenario;
  private final Random random;
  private final List<String> chosen = new ArrayList<>(TABLES);
  private final AtomicInteger asked;
  private final ScheduledExecutorService timer = Executors.newSingleThreadScheduledExecutor();

  /** {@code asked} counts the copies. */
  @SuppressWarnings("FutureReturnValueIgnored") // The task keeps its own failures.
  Recopies(Scenario scenario, long seed, AtomicInteger asked) {
    this.scenario = scenario;
    this.random = new Random(seed);
    this.asked = asked;
    Collections.shuffle(chosen, random);
    timer.scheduleWithFixedDelay(this::ask, 2, 2, TimeUnit.SECONDS);
  }

  private void ask() {
    String table = chosen.get(random.nextInt(chosen.size() / 2));
    try (Connection connection = scenario.destination.connect()) {
      asked.addAndGet(
          Sql.update(
              connection,
              "UPDATE %s SET stale = 'the soak asks for it' WHERE stale = '' AND details LIKE ?"
                  .formatted(scenario.ledger("routes")),
              "%." + table + " -> %"));
    } catch (SQLException e) {
      // The server is down, or the job has yet to make its ledger.
    }
  }

  @Override
  public void close() {
    timer.shutdown();
    Patience.await().until(timer::isTerminated);
  }
}
