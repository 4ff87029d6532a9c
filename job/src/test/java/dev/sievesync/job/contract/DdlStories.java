package dev.sievesync.job.contract;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sievesync.job.testing.Capability;
import dev.sievesync.job.testing.JobProcess;
import dev.sievesync.job.testing.Needs;
import dev.sievesync.job.testing.Stories;
import dev.sievesync.job.testing.TestEngine;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Tables are created, renamed, swapped, rekeyed and dropped at the source. */
abstract class DdlStories extends Stories {
  private static final String ALL = "SELECT * FROM t";

  DdlStories(TestEngine from, TestEngine to) {
    super(from, to);
  }

  @BeforeEach
  void createTable() {
    source.execute(
        "CREATE TABLE t (id int, code int NOT NULL, note varchar(9), CONSTRAINT t_key PRIMARY KEY"
            + " (id))",
        "INSERT INTO t SELECT n, n % 3, 'old' FROM " + source.engine.series(6));
  }

  @Test
  void aRunningJobTakesNewTablesAndFollowsASwapAndARename() throws Exception {
    scenario.job("TableExcludes: [{TableName: \"work_.*\"}]");
    try (JobProcess job = JobProcess.run(scenario)) {
      job.awaitFollowing();
      source.execute(
          "CREATE TABLE fresh (id int PRIMARY KEY)",
          "INSERT INTO fresh VALUES (1)",
          "CREATE TABLE work_new (id int PRIMARY KEY, extra int)",
          "INSERT INTO work_new VALUES (2, 20), (70, 70)");
      scenario.awaitSame("SELECT * FROM fresh", "SELECT * FROM fresh");

      source.execute(
          "ALTER TABLE t RENAME TO work_old",
          "ALTER TABLE work_new RENAME TO t",
          "INSERT INTO t VALUES (71, 0)",
          "ALTER TABLE fresh RENAME TO renamed",
          "INSERT INTO renamed VALUES (2)");
      scenario.awaitSame(ALL, ALL);
      scenario.awaitSame("SELECT * FROM renamed", "SELECT * FROM renamed");
      assertThat(destination.rows("SELECT * FROM fresh")).containsExactly("1");
    }
  }

  @Test
  void aDroppedTableStaysAtTheDestinationUntilItComesBack() throws Exception {
    scenario.job("TableIncludes: [{TableName: t}]");
    scenario.sync();
    source.execute("DROP TABLE t");
    scenario.run().succeeded("is gone from the source");
    assertThat(destination.number("SELECT count(*) FROM t")).isEqualTo(6);

    source.execute(
        "CREATE TABLE t (id int PRIMARY KEY, n int)", "INSERT INTO t VALUES (1, 1), (9, 9)");
    scenario.sync();
    scenario.assertSame(ALL);
  }

  @Test
  @Needs({Capability.KEY_CHANGES, Capability.KEYLESS_TABLES})
  void theKeyIsRenamedReplacedDroppedAndAddedAgain() throws Exception {
    scenario.wholeJob();
    scenario.sync();
    destination.execute("CREATE INDEX mine ON t (note)");
    source.execute(
        "ALTER TABLE t RENAME COLUMN id TO num",
        "ALTER TABLE t RENAME COLUMN note TO remark",
        "DELETE FROM t WHERE num = 1");
    assertThat(scenario.command("validate").succeeded().output())
        .containsAnyOf("Renames the column \"id\" to \"num\"", destination.engine.renameColumn());
    scenario.sync();
    scenario.assertSame("SELECT num, code, remark FROM t", ALL);

    // The destination's old rows repeat the new key.
    source.execute(
        "UPDATE t SET code = num + 10",
        source.engine.dropPrimaryKey("t", "t_key"),
        "ALTER TABLE t ADD CONSTRAINT t_key PRIMARY KEY (code)",
        "UPDATE t SET num = 0");
    scenario.sync();
    scenario.assertSame(ALL);
    assertThat(destination.rows(primaryKey())).containsExactly("code");

    source.execute(source.engine.logWholeRows("t"));
    source.execute(source.engine.dropPrimaryKey("t", "t_key"), "INSERT INTO t SELECT * FROM t");
    scenario.sync();
    scenario.assertSame(ALL);

    source.execute(
        "ALTER TABLE t ADD COLUMN serial " + source.engine.selfNumbering() + " PRIMARY KEY");
    scenario.sync();
    scenario.assertSame(ALL);
    assertThat(destination.rows(primaryKey())).containsExactly("serial");
  }

  private String primaryKey() {
    return """
    SELECT column_name FROM information_schema.key_column_usage k JOIN information_schema.table_constraints c
      ON c.constraint_name = k.constraint_name AND c.table_schema = k.table_schema AND c.table_name = k.table_name
    WHERE constraint_type = 'PRIMARY KEY' AND c.table_schema = '%s'
    """
        .formatted(destination.namespace);
  }

  @Test
  void anIncrementalJobMissesNoRowOfATableCreatedSinceItBegan() throws Exception {
    scenario.wholeJob("mode: incremental");
    scenario.sync();
    source.execute("CREATE TABLE fresh (id int PRIMARY KEY)", "INSERT INTO fresh VALUES (1)");
    scenario.sync();
    scenario.assertSame("SELECT * FROM fresh");
    assertThat(destination.rows(ALL)).isEmpty();
  }
}
