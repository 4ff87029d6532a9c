package dev.sievesync.job.relational.lifecycle;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sievesync.job.engine.jdbc.Sql;
import dev.sievesync.job.testing.JobProcess;
import dev.sievesync.job.testing.Stories;
import dev.sievesync.job.testing.TestEngine;
import java.sql.Connection;
import java.util.List;
import org.junit.jupiter.api.Test;

/** While one table is being copied, the others follow the log. */
abstract class OwnLifeStories extends Stories {
  private static final int ROWS = 2_000;

  OwnLifeStories(TestEngine from, TestEngine to) {
    super(from, to);
  }

  @Test
  void aBlockedCopyHoldsUpNoOtherTableWhicheverComesOrIsAltered() throws Exception {
    String keyed = " (id int PRIMARY KEY, n int)";
    source.execute(
        "CREATE TABLE big" + keyed,
        "INSERT INTO big SELECT n, 0 FROM " + source.engine.series(ROWS),
        "CREATE TABLE small" + keyed,
        "INSERT INTO small VALUES (1, 0), (2, 0)");
    destination.create();
    destination.execute("CREATE TABLE big" + keyed);
    scenario.wholeJob();
    try (Connection gate = destination.connect()) {
      gate.setAutoCommit(false);
      Sql.execute(gate, "INSERT INTO big VALUES (%d, -1)".formatted(ROWS));
      try (JobProcess job = JobProcess.run(scenario)) {
        job.await(() -> !destination.rows(destination.engine.lockWaits()).isEmpty());
        source.execute("UPDATE big SET n = 1 WHERE id < 9", "DELETE FROM big WHERE id = 9");
        assertFollows("small");

        // On PostgreSQL the copies below wait for it, and nothing else does.
        try (Connection open = source.connect()) {
          open.setAutoCommit(false);
          Sql.execute(open, "UPDATE big SET n = 2 WHERE id = 10");
          source.execute("CREATE TABLE late" + keyed, "INSERT INTO late VALUES (1, 0)");
          job.await(() -> phases().size() == 3);
          assertFollows("small");
          open.commit();
        }
        assertFollows("late");
        source.execute("ALTER TABLE late ADD COLUMN region int DEFAULT 7");
        assertFollows("late");
        assertFollows("small");

        assertThat(phases()).contains("COPYING");
        assertThat(destination.number("SELECT count(*) FROM " + scenario.ledger("parked")))
            .isPositive();
        gate.rollback();
        job.awaitFollowing();
        scenario.assertSame("SELECT * FROM big");
        assertThat(job.output()).doesNotContain("Resuming from the last checkpoint");
      }
    }
    assertThat(destination.number("SELECT count(*) FROM " + scenario.ledger("parked"))).isZero();
  }

  private void assertFollows(String table) {
    source.execute("UPDATE " + table + " SET n = n + 1");
    scenario.awaitSame("SELECT * FROM " + table, "SELECT * FROM " + table);
  }

  private List<String> phases() {
    return destination.rows("SELECT phase FROM " + scenario.ledger("routes"));
  }
}
