package dev.sievesync.job.contract;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sievesync.job.JobKinds;
import dev.sievesync.job.config.JobFile;
import dev.sievesync.job.config.JobSpec;
import dev.sievesync.job.runtime.Launch;
import dev.sievesync.job.runtime.Runner;
import dev.sievesync.job.testing.Capability;
import dev.sievesync.job.testing.Needs;
import dev.sievesync.job.testing.Outcome;
import dev.sievesync.job.testing.Stories;
import dev.sievesync.job.testing.TestEngine;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * What the log cannot bring, DDL or an edit of the objects, is mended by copying that table again.
 */
abstract class RevisionStories extends Stories {
  private static final String ALL = "SELECT * FROM t";

  RevisionStories(TestEngine from, TestEngine to) {
    super(from, to);
  }

  @BeforeEach
  void createTables() {
    source.execute(
        "CREATE TABLE t (id int PRIMARY KEY, n int, note varchar(9))",
        "INSERT INTO t SELECT n, n, '7' FROM " + source.engine.series(20),
        "CREATE TABLE other (id int PRIMARY KEY, version int)",
        "INSERT INTO other VALUES (1, 0), (2, 0)");
  }

  @Test
  void ddlOnAFilteredColumnStopsTheJobUntilTheFilterIsEdited() throws Exception {
    filter("n > 10");
    scenario.sync();
    List<String> before = destination.rows(ALL + " ORDER BY id");
    source.execute("ALTER TABLE t RENAME COLUMN n TO m", "UPDATE t SET m = 30 - m");
    scenario.run().refused("Did you mean \"m\"");
    assertThat(destination.rows(ALL + " ORDER BY id")).isEqualTo(before);

    filter("m > 15");
    scenario.command("validate").succeeded("is copied again", destination.engine.renameColumn());
    scenario.sync();
    scenario.assertSame(ALL + " WHERE m > 15", ALL);

    source.execute(
        source.engine.retype("t", "m", "decimal(5,1)"), "UPDATE t SET m = 15.5 WHERE id = 20");
    scenario.run().refused("was retyped", "Edit the filter");
    filter("(m > 15)");
    scenario.sync();
    scenario.assertSame(ALL + " WHERE m > 15", ALL);
  }

  @Test
  @Needs(Capability.TRIGGERS)
  void aRunningJobFollowsDdlAndTruncateAndLeavesOtherTablesAlone() throws Exception {
    filter("n > 10");
    scenario.sync();
    destination.execute(destination.engine.recordVersions("other"));
    CompletableFuture<Outcome> run =
        CompletableFuture.supplyAsync(
            () -> scenario.command("run"), task -> new Thread(task).start());
    bumpOther();

    source.execute("TRUNCATE TABLE t", "INSERT INTO t VALUES (1, 11, 'x'), (2, 12, '8')");
    scenario.awaitSame(ALL, ALL);
    bumpOther();
    source.execute(
        "DELETE FROM t WHERE id = 1",
        source.engine.retype("t", "note", "int"),
        "ALTER TABLE t ADD COLUMN region varchar(4) NOT NULL DEFAULT 'eu'",
        "INSERT INTO t VALUES (3, 13, 9, 'us')");
    scenario.awaitSame("SELECT id, note, region FROM t", "SELECT id, note + 0, region FROM t");
    bumpOther();
    source.execute("ALTER TABLE t DROP COLUMN n", "INSERT INTO t VALUES (4, 0, 'us')");

    run.get().failed("\"n\"");
    assertThat(destination.rows("SELECT id FROM t ORDER BY id")).containsExactly("2", "3");
    assertThat(destination.rows("SELECT id, version FROM seen ORDER BY place"))
        .containsExactly("1|1", "1|2", "1|3");
  }

  private void bumpOther() {
    source.execute("UPDATE other SET version = version + 1 WHERE id = 1");
    scenario.awaitSame("SELECT * FROM other", "SELECT * FROM other");
  }

  @Test
  void aColumnDroppedBeforeItsRangeIsReadMakesTheJobPlanAgain() throws Exception {
    scenario.wholeJob();
    JobSpec job = JobFile.read(scenario.file);
    List<String> pending = new ArrayList<>(List.of("ALTER TABLE t DROP COLUMN note"));
    Runner.Observer alterOnce =
        new Runner.Observer() {
          @Override
          public void starting(Launch launch) {
            source.execute(pending);
            pending.clear();
          }
        };

    new Runner(JobKinds.of(job), job, Runner.Until.CAUGHT_UP, alterOnce).run();
    scenario.assertSame(ALL);
  }

  @Test
  void tablesJoinAndLeaveAndAShardIsTruncated() throws Exception {
    source.execute(
        "CREATE TABLE t2 (id int PRIMARY KEY, n int, note varchar(9))",
        "INSERT INTO t2 VALUES (100, 1, 'b'), (101, 1, 'b')");
    scenario.job("TableIncludes: [{TableName: t}, {TableName: other}]");
    scenario.sync();
    source.execute("DELETE FROM t WHERE id < 5", "DELETE FROM other");
    scenario.job("TableIncludes: [{TableName: t}, {TableName: t2, NewTableName: t}]");
    scenario.run().succeeded("is new to the job", "is no longer in the job");
    String both = ALL + " UNION ALL SELECT * FROM t2";
    scenario.assertSame(both, ALL);
    assertThat(destination.number("SELECT count(*) FROM other")).isEqualTo(2);

    source.execute(
        "TRUNCATE TABLE t2",
        "INSERT INTO t2 VALUES (102, 1, 'c')",
        "UPDATE t SET n = 0 WHERE id = 5");
    assertThat(scenario.run().succeeded().output().contains("copied again"))
        .isEqualTo(destination.engine.lacks().contains(Capability.TRANSACTIONS));
    scenario.assertSame(both, ALL);
  }

  @Test
  void copyingAgainLeavesAnotherJobsRowsAndAColumnThatItUses(@TempDir Path folder)
      throws Exception {
    scenario.job("TableIncludes: [{TableName: t, FilterCondition: \"id <= 10\"}]");
    scenario.sync();
    Path second = folder.resolve("second.yaml");
    String merging =
        Files.readString(scenario.file)
                .replace(scenario.name, scenario.name + "_b")
                .replace("<=", ">")
            + "existing: merge";
    Outcome.of("run", Files.writeString(second, merging).toString(), "--until-caught-up")
        .succeeded();
    scenario.job("TableIncludes: [{TableName: t, FilterCondition: \"id <= 5\"}]");
    scenario.sync();
    scenario.assertSame(ALL + " WHERE id <= 5 OR id > 10", ALL);

    Files.writeString(
        second,
        merging.replace("TableName: t,", "TableName: t, ColumnExcludes: [{ColumnName: note}],"));
    Outcome.of("run", second.toString(), "--until-caught-up").refused("no longer writes \"note\"");
    Outcome.of("drop", second.toString()).succeeded();
  }

  @Test
  void anIncrementalJobStopsAtWhatOnlyACopyCouldMend() throws Exception {
    scenario.wholeJob("mode: incremental");
    scenario.sync();
    source.execute(source.engine.retype("t", "note", "int"), "INSERT INTO t VALUES (21, 1, 1)");
    scenario.run().refused("mode incremental");
    assertThat(destination.rows(ALL)).isEmpty();
  }

  private void filter(String condition) throws IOException {
    scenario.job(
        "AllTable: true, TableIncludes: [{TableName: t, FilterCondition: \"" + condition + "\"}]");
  }
}
