package dev.sievesync.job.relational.flink.sink;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sievesync.job.relational.flink.FlowEvent;
import dev.sievesync.job.relational.flink.OperatorStories;
import dev.sievesync.job.relational.flink.SinkHarness;
import dev.sievesync.job.relational.ledger.Phase;
import dev.sievesync.udf.change.Change;
import dev.sievesync.udf.row.Row;
import org.apache.flink.runtime.checkpoint.OperatorSubtaskState;
import org.junit.jupiter.api.Test;

/** What the sink does with a route's changes in each phase. */
class ParkingIT extends OperatorStories {
  @Test
  void changesAreParkedWhileCopyingAndIndexingAndMergedInOrder() throws Exception {
    start();
    moveOn("bag", Phase.FOLLOWING);
    SinkHarness sink = sink();
    sink.commit(
        log.insert("items", 1, "a"), log.insert("items", 2, "a"), log.insert("bag", 1, "a"));
    sink.merge();
    assertSame("bag");
    moveOn("items", Phase.INDEXING);
    sink.commit(log.update("items", 1, "b"), log.delete("items", 2, "a"));
    sink.merge();
    moveOn("items", Phase.MERGING);
    // This one must not overtake those that are parked.
    sink.commit(log.update("items", 1, "c"));
    assertEmpty("items");

    sink.merge();
    assertSame("items");
    sink.commit(log.update("items", 1, "d"));
    assertSame("items");
    assertThat(parkedPieces()).isZero();
  }

  @Test
  void aBacklogIsMergedInStepsAndNoRowGoesBack() throws Exception {
    start();
    SinkHarness sink = sink();
    sink.commit(log.insert("items", 1, "a".repeat(4_500_000)));
    sink.commit(log.update("items", 1, "b"));
    moveOn("items", Phase.MERGING);
    sink.merge();
    assertThat(destination.rows("SELECT left(word, 1) FROM items")).containsExactly("a");

    sink.commit(log.update("items", 1, "c"));
    sink.merge();
    assertSame("items");
  }

  @Test
  void theSinkLooksForParkedChangesOnlyWhileATableIsUnfinished() throws Exception {
    startFollowing();
    SinkHarness sink = sink();
    sink.merge();
    assertThat(sink.looksForParkedChanges()).isFalse();

    planToCopy("items");
    sink.adopt(plan);
    sink.commit(log.insert("items", 1, "a"));
    sink.merge();
    moveOn("items", Phase.MERGING);
    sink.merge();
    assertSame("items");
  }

  @Test
  void aCrashInTheMergeRepeatsNothing() throws Exception {
    start();
    SinkHarness first = sink();
    first.commit(log.insert("bag", 1, "a"), log.insert("bag", 2, "a"));
    OperatorSubtaskState saved = first.commit(log.insert("bag", 1, "a"), log.delete("bag", 2, "a"));
    moveOn("bag", Phase.MERGING);
    // The merge fails when it has written the rows, and is about to remove the parked changes.
    destination.execute(
        "CREATE FUNCTION crash() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RAISE ''crashed'';"
            + " END'",
        "CREATE TRIGGER crash BEFORE DELETE ON %s EXECUTE FUNCTION crash()"
            .formatted(scenario.ledger("parked")));
    assertThatThrownBy(first::merge).hasStackTraceContaining("crashed");
    first.close();
    assertEmpty("bag");
    destination.execute("DROP FUNCTION crash CASCADE");

    // The second restart finds the merged changes still in its checkpoint.
    for (int restart = 0; restart < 2; restart++) {
      try (SinkHarness sink = sink(0, 1, saved)) {
        sink.merge();
      }
      assertSame("bag");
    }
  }

  @Test
  void aKeylessRoutePassesOverWhatItsSnapshotSaw() throws Exception {
    source.execute("INSERT INTO bag VALUES (1, 'a'), (1, 'a'), (2, 'a')");
    start();
    SinkHarness sink = sink();
    sink.commit(log.insert("bag", 1, "a"), log.delete("bag", 2, "a"));
    FlowEvent seenAndParked = log.insert("bag", 1, "b");
    FlowEvent seenAndLate = log.insert("bag", 3, "a");
    copy("bag");
    sink.commit(seenAndParked);
    FlowEvent unseen = log.delete("bag", 1, "a");
    moveOn("bag", Phase.MERGING);
    sink.merge();
    moveOn("bag", Phase.FOLLOWING);

    sink.commit(seenAndLate, unseen, log.insert("bag", 3, "a"));
    assertSame("bag");
    assertThat(phase("bag")).isEqualTo(Phase.FOLLOWING);
  }

  @Test
  void aRouteThatCannotTakeItsChangesIsSuspendedAndTheOthersGoOn() throws Exception {
    startFollowing();
    SinkHarness sink = sink();
    sink.commit(log.insert("bag", 1, "a"), log.insert("bag", 3, "a"));
    destination.execute("DELETE FROM bag WHERE id = 1");

    sink.commit(log.insert("items", 1, "a"), log.delete("bag", 1, "a"), log.insert("bag", 2, "a"));
    assertSame("items");
    assertThat(destination.rows("SELECT id FROM bag")).containsExactly("3");
    assertThat(phase("bag")).isEqualTo(Phase.WAITING);
    assertThat(states().of(route("bag")).stale()).contains("was not at the destination");
  }

  @Test
  void aNewCopyDiscardsWhatWasParkedForTheLastAndKeepsTheOthers() throws Exception {
    start();
    SinkHarness sink = sink();
    sink.commit(log.insert("items", 1, "a"), log.insert("bag", 1, "a"));
    planToCopy("items");
    assertThat(parkedPieces()).isOne();

    sink.adopt(plan);
    moveOn("items", Phase.MERGING);
    moveOn("bag", Phase.MERGING);
    sink.merge();
    assertSame("bag");
    assertEmpty("items");
  }

  @Test
  void parkedChangesHoldNoColumnThatOnlyTheFilterReads() throws Exception {
    source.execute("ALTER TABLE items ADD secret varchar(20)");
    scenario.job(
        "TableIncludes: [{TableName: items, FilterCondition: \"secret <> ''\","
            + " ColumnExcludes: [{ColumnName: secret}]}]");
    start();
    SinkHarness sink = sink();
    sink.commit(
        log.event("items", 1, Change.upsert(1, Row.ofText("1", "written", "planted"))),
        log.event("items", 2, Change.delete(2, Row.ofText("2", null, "planted"))));

    String parked = "SELECT encode(changes, 'escape') FROM " + scenario.ledger("parked");
    assertThat(String.join("", destination.rows(parked)))
        .contains("written")
        .doesNotContain("planted");
    moveOn("items", Phase.MERGING);
    sink.merge();
    assertThat(destination.rows("SELECT * FROM items")).containsExactly("1|written");
  }
}
