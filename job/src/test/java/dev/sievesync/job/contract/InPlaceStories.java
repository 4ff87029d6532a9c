package dev.sievesync.job.contract;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sievesync.job.testing.Capability;
import dev.sievesync.job.testing.Stories;
import dev.sievesync.job.testing.TestEngine;
import org.junit.jupiter.api.Test;

/** Everyday DDL reaches the destination with no new copy. */
abstract class InPlaceStories extends Stories {

  InPlaceStories(TestEngine from, TestEngine to) {
    super(from, to);
  }

  @Test
  void aBacklogOfColumnChangesKeepsTheChosenColumns() throws Exception {
    source.execute(
        "CREATE TABLE t (id int PRIMARY KEY, a varchar(9), b int, gone int, secret varchar(9))",
        "INSERT INTO t SELECT n, 'old', n, n, 'planted' FROM " + source.engine.series(9));
    scenario.job(
        "TableIncludes: [{TableName: t, FilterCondition: \"id > 2\", ColumnExcludes: [{ColumnName:"
            + " secret}]}]");
    scenario.sync();

    // The stand-in for AnalyticDB for MySQL enforces a length that the real server ignores.
    String longer =
        destination.engine.lacks().contains(Capability.TRANSACTIONS) ? "new" : "longer than nine";
    source.execute(
        "UPDATE t SET a = 'first' WHERE id = 3",
        "ALTER TABLE t ADD COLUMN region varchar(9) NOT NULL DEFAULT 'o''hare'",
        "UPDATE t SET region = 'us', b = 0 WHERE id = 4",
        "ALTER TABLE t RENAME COLUMN b TO amount",
        "ALTER TABLE t DROP COLUMN gone",
        "DELETE FROM t WHERE id = 5",
        "ALTER TABLE t ADD COLUMN gone int",
        "UPDATE t SET gone = 7 WHERE id = 6",
        source.engine.retype("t", "a", "varchar(20)").replaceFirst(" USING .*", ""),
        "UPDATE t SET a = '" + longer + "' WHERE id = 7");
    scenario.command("validate").succeeded("follows DDL in place", "Adds the column \"region\"");
    assertThat(scenario.run().succeeded().output()).doesNotContain("copied again");

    String chosen = "SELECT id, a, amount, region, gone FROM t";
    scenario.assertSame(chosen + " WHERE id > 2", chosen);
    assertThat(destination.rows("SELECT * FROM t").toString()).doesNotContain("planted");
  }
}
