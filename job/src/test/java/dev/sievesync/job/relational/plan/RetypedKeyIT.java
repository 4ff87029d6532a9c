package dev.sievesync.job.relational.plan;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sievesync.job.testing.MySqlTestEngine;
import dev.sievesync.job.testing.Stories;
import org.junit.jupiter.api.Test;

/** MySQL gives most of its errors one state, whether or not a value is their cause. */
class RetypedKeyIT extends Stories {
  private static final String ALL = "SELECT * FROM t";

  RetypedKeyIT() {
    super(new MySqlTestEngine(), new MySqlTestEngine());
  }

  @Test
  void onlyAValueThatDoesNotConvertEmptiesTheTable() throws Exception {
    source.execute(
        "CREATE TABLE t (id varchar(9) PRIMARY KEY, n int)", "INSERT INTO t VALUES ('7', 1)");
    scenario.wholeJob();
    scenario.sync();
    destination.execute(
        "CREATE TABLE notes (id int PRIMARY KEY) SELECT 1 AS id, id AS owner FROM t LIMIT 0",
        "ALTER TABLE notes ADD CONSTRAINT owned FOREIGN KEY (owner) REFERENCES t (id)");
    source.execute("ALTER TABLE t MODIFY id int");

    scenario.run().failed("cannot be made ready", "owned");
    assertThat(destination.rows(ALL)).containsExactly("7|1");

    destination.execute("DROP TABLE notes", "INSERT INTO t VALUES ('no number', 2)");
    scenario.sync();
    scenario.assertSame(ALL);
  }
}
