package dev.sievesync.job.contract;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sievesync.job.engine.jdbc.Sql;
import dev.sievesync.job.testing.Capability;
import dev.sievesync.job.testing.Churn;
import dev.sievesync.job.testing.JobProcess;
import dev.sievesync.job.testing.Needs;
import dev.sievesync.job.testing.OpenTransaction;
import dev.sievesync.job.testing.Stories;
import dev.sievesync.job.testing.TestEngine;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** {@code kill -9} at parallelism 2, while the source is written to and holds transactions open. */
@Needs(Capability.ROW_LOCKS)
abstract class CrashStories extends Stories {
  private static final String ALL = "SELECT * FROM items";

  CrashStories(TestEngine from, TestEngine to) {
    super(from, to);
  }

  @Test
  void killsDuringTheCopyLeaveNoMissingStaleOrLeftoverRow() throws Exception {
    int rows = 220_000;
    Churn.createTable(source, rows);
    createDestinationTable();
    scenario.job(Churn.OBJECTS);
    try (Churn unused = new Churn(source, rows, 1);
        Connection gate = closeGate(rows - 8)) {
      OpenTransaction acrossStart = new OpenTransaction(source, 0);
      OpenTransaction acrossKill;
      List<String> earlierWaits;
      try (JobProcess first = JobProcess.run(scenario)) {
        // A slot cannot be made until the transaction ends; a binlog position can be taken.
        first.await(() -> first.output().matches("(?s).*(Waiting for|Copying).*"));
        acrossStart.commit();
        first.await(() -> isBlocked() && destination.number("SELECT count(*) FROM items") > 0);
        acrossKill = new OpenTransaction(source, 1);
        earlierWaits = lockWaits();
        first.kill();
      }
      // These were loaded by the killed run, and no range that is read again will bring them.
      source.execute(
          IntStream.range(Churn.RESERVED + 1, rows - 1000)
              .filter(id -> id % 50 == 1)
              .mapToObj(Integer::toString)
              // For a range MariaDB 11 would scan the table, and wait for the open transaction.
              .collect(joining(", ", "DELETE FROM items WHERE version = 0 AND id IN (", ")")));
      OpenTransaction acrossSecondKill = new OpenTransaction(source, 2);
      try (JobProcess second = JobProcess.run(scenario)) {
        second.await(() -> !earlierWaits.containsAll(lockWaits()));
        acrossKill.commit();
        assertThat(destination.rows("SELECT phase FROM " + scenario.ledger("routes")))
            .containsExactly("COPYING");
        second.kill();
      }
      gate.rollback();
      // This also shows that catching up ends on a source that never stops writing.
      scenario.sync();
      acrossSecondKill.commit();
    }
    scenario.sync();

    scenario.assertSame(Churn.SLICE, ALL);
  }

  @Test
  @Needs({Capability.TRANSACTIONS, Capability.TRIGGERS})
  void killsDuringTheLogRepeatAndReorderNothing() throws Exception {
    int rows = 5_000;
    Churn.createTable(source, rows);
    scenario.job(Churn.OBJECTS);
    scenario.sync();
    destination.execute(destination.engine.recordVersions("items"));
    try (Churn unused = new Churn(source, rows, 2)) {
      OpenTransaction open = killBetweenCheckpointAndCommit(new OpenTransaction(source, 0));
      try (JobProcess job = JobProcess.run(scenario)) {
        for (int commits = 0; commits < 4; commits++) {
          awaitCommit(job);
        }
        job.kill();
      }
      open.commit();
    }
    scenario.sync();

    scenario.assertSame(Churn.SLICE, ALL);
    assertVersionsOnlyRise();
  }

  /** A commit starts only when its checkpoint has completed, and here it waits for a held row. */
  private OpenTransaction killBetweenCheckpointAndCommit(OpenTransaction open) throws Exception {
    try (JobProcess job = JobProcess.run(scenario);
        Connection holder = destination.connect()) {
      awaitCommit(job);
      open.commit();
      holder.setAutoCommit(false);
      Sql.execute(holder, destination.engine.lockRows("items", "id = 1"));
      long held = destination.number("SELECT version FROM items WHERE id = 1");
      job.await(this::isBlocked);
      OpenTransaction next = new OpenTransaction(source, 1);
      job.kill();
      holder.rollback();
      assertThat(destination.number("SELECT version FROM items WHERE id = 1")).isEqualTo(held);
      return next;
    }
  }

  private void awaitCommit(JobProcess job) {
    long before = destination.number("SELECT count(*) FROM seen WHERE id = 1");
    job.await(() -> destination.number("SELECT count(*) FROM seen WHERE id = 1") > before);
  }

  private void assertVersionsOnlyRise() {
    Map<Integer, List<Integer>> versions = new HashMap<>();
    for (String row : destination.rows("SELECT id, version FROM seen ORDER BY place")) {
      String[] fields = row.split("\\|", -1);
      versions
          .computeIfAbsent(Integer.parseInt(fields[0]), id -> new ArrayList<>())
          .add(Integer.parseInt(fields[1]));
    }
    versions.forEach(
        (id, seen) ->
            assertThat(seen).as("versions of row %d", id).isSorted().doesNotHaveDuplicates());
    for (int id = 1; id <= Churn.HOT_KEYS; id++) {
      assertThat(versions.get(id)).hasSizeGreaterThanOrEqualTo(5);
    }
  }

  @Test
  void aKilledCopyWithNoLogStartsOver() throws Exception {
    int rows = 120_000;
    Churn.createTable(source, rows);
    createDestinationTable();
    scenario.job(Churn.OBJECTS, "mode: full");
    try (Connection gate = closeGate(rows - 8);
        JobProcess job = JobProcess.run(scenario)) {
      job.await(() -> isBlocked() && destination.number("SELECT count(*) FROM items") > 0);
      job.kill();
      gate.rollback();
    }
    source.execute(
        "DELETE FROM items WHERE id % 3 = 0", "UPDATE items SET version = 1 WHERE id % 7 = 0");

    scenario.command("run").succeeded("starts over");
    scenario.assertSame(Churn.SLICE, ALL);
  }

  private void createDestinationTable() {
    destination.create();
    destination.execute(
        "CREATE TABLE items (id int PRIMARY KEY, grp int, version int NOT NULL, pad %s)"
            .formatted(destination.engine.varchar(200)));
  }

  /** Uncommitted rows at the destination, at which the copy's last range has to wait. */
  private Connection closeGate(int id) throws SQLException {
    Connection gate = destination.connect();
    gate.setAutoCommit(false);
    Sql.execute(
        gate,
        "INSERT INTO items SELECT %d - n, 0, 0, '' FROM %s"
            .formatted(id, destination.engine.series(100)));
    return gate;
  }

  private boolean isBlocked() {
    return !lockWaits().isEmpty();
  }

  private List<String> lockWaits() {
    return destination.rows(destination.engine.lockWaits());
  }
}
