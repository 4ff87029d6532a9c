package dev.sievesync.job.relational.flink.sink;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sievesync.job.config.Consistency;
import dev.sievesync.job.relational.flink.FlowEvent;
import dev.sievesync.job.relational.flink.OperatorStories;
import dev.sievesync.job.relational.flink.SinkHarness;
import dev.sievesync.job.relational.ledger.Phase;
import dev.sievesync.job.relational.lifecycle.Plans;
import dev.sievesync.job.testing.Patience;
import dev.sievesync.job.testing.TestEngine;
import java.sql.Connection;
import java.util.List;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import org.apache.flink.runtime.checkpoint.OperatorSubtaskState;
import org.junit.jupiter.api.Test;

/** The commit protocol, with one story for each way that a recovery can go. */
abstract class CommitStories extends OperatorStories {
  CommitStories(TestEngine to) {
    super(to);
  }

  @Test
  void nothingIsWrittenBeforeItsCheckpointCompletes() throws Exception {
    startFollowing();
    SinkHarness sink = sink();
    sink.send(log.insert("items", 1, "a"), log.insert("bag", 1, "a"));
    sink.snapshot();
    sink.send(log.update("items", 1, "b"));
    sink.snapshot();
    sink.send(log.update("items", 1, "c"));
    sink.merge();
    assertEmpty("items", "bag");

    sink.complete(1);
    assertThat(destination.rows("SELECT word FROM items")).containsExactly("a");
    sink.complete(2);
    assertThat(destination.rows("SELECT word FROM items")).containsExactly("b");
    assertSame("bag");
  }

  @Test
  void aSkippedNotificationIsCoveredByTheNext() throws Exception {
    startFollowing();
    SinkHarness sink = sink();
    sink.send(log.insert("items", 1, "a"), log.insert("items", 2, "a"), log.insert("bag", 1, "a"));
    sink.snapshot();
    sink.commit(log.update("items", 1, "b"), log.insert("bag", 1, "a"));
    assertSame("items", "bag");

    sink.complete(1);
    assertSame("items", "bag");
  }

  @Test
  void aRestoredCommitIsAppliedOnceThoughTheRestartCrashesToo() throws Exception {
    startFollowing();
    SinkHarness first = sink();
    first.send(log.insert("items", 1, "a"), log.insert("bag", 1, "a"));
    first.snapshot();
    first.send(log.update("items", 1, "b"), log.insert("bag", 1, "a"));
    OperatorSubtaskState saved = first.snapshot();
    first.close();
    // This one takes a checkpoint before its first plan has come.
    try (SinkHarness second = new SinkHarness(Consistency.TRANSACTIONS, 0, 1, saved)) {
      saved = second.commit();
    }
    assertEmpty("items", "bag");

    sink(0, 1, saved).close();
    assertSame("items", "bag");
    sink(0, 1, saved);
    assertSame("items", "bag");
  }

  @Test
  void aRestoredCommitHasItsLargeAndSmallRowsWhole() throws Exception {
    startFollowing();
    SinkHarness first = sink();
    for (int id = 0; id < 12; id++) {
      first.send(log.insert("items", id, Integer.toString(id).repeat(id * id * 500)));
    }
    OperatorSubtaskState saved = first.snapshot();
    first.close();

    sink(0, 1, saved);
    assertSame("items");
  }

  @Test
  void aCommitThatWasMadeIsNotRepeatedByARestartOrByAZombie() throws Exception {
    startFollowing();
    SinkHarness zombie = sink();
    OperatorSubtaskState committed = zombie.commit(log.insert("bag", 1, "a"));
    sink(0, 1, committed).close();
    assertSame("bag");

    zombie.send(log.insert("items", 1, "old"), log.insert("bag", 1, "a"));
    sink(0, 1, zombie.snapshot()).commit(log.update("items", 1, "new"));
    zombie.complete(2);
    assertSame("items", "bag");
  }

  @Test
  void anOlderSavepointRepeatsNothingThoughTheReplayIsCutElsewhere() throws Exception {
    startFollowing();
    SinkHarness first = sink();
    OperatorSubtaskState savepoint = first.commit(log.insert("items", 1, "a"));
    FlowEvent older = log.update("items", 1, "b");
    FlowEvent once = log.insert("bag", 1, "a");
    FlowEvent newer = log.update("items", 1, "c");
    FlowEvent again = log.insert("bag", 1, "a");
    first.commit(older, once, newer, again);
    first.close();

    SinkHarness second = sink(0, 1, savepoint);
    second.commit(older, once);
    assertSame("items", "bag");
    second.commit(newer, again, log.insert("bag", 1, "b"));
    assertSame("items", "bag");
  }

  @Test
  void rescalingFromTwoToOneKeepsOrderThoughOnlyOneHadCommitted() throws Exception {
    scenario.wholeJob("consistency: rows");
    startFollowing();
    SinkHarness even = sink(0, 2);
    SinkHarness odd = sink(1, 2);
    odd.send(log.insert("items", 1, "a"), log.insert("bag", 1, "a"));
    odd.snapshot();
    odd.send(log.update("items", 1, "b"), log.insert("items", 3, "a"));
    // Its marks are now higher than the number of any change that the other holds.
    OperatorSubtaskState ofEven =
        even.commit(log.insert("items", 2, "a"), log.insert("bag", 2, "a"));
    OperatorSubtaskState ofOdd = odd.snapshot();
    even.close();
    odd.close();

    SinkHarness both = sink(0, 1, ofEven, ofOdd);
    assertSame("items", "bag");
    both.commit(log.update("items", 1, "c"), log.delete("bag", 2, "a"));
    assertSame("items", "bag");
  }

  @Test
  void rescalingFromOneToTwoKeepsOrder() throws Exception {
    scenario.wholeJob("consistency: rows");
    startFollowing();
    SinkHarness both = sink();
    both.send(log.insert("items", 1, "a"), log.insert("items", 2, "a"), log.insert("bag", 1, "a"));
    both.snapshot();
    both.send(log.update("items", 1, "b"), log.update("items", 2, "b"), log.insert("bag", 2, "a"));
    OperatorSubtaskState saved = both.snapshot();
    both.close();

    SinkHarness odd = sink(1, 2, saved);
    odd.send(log.update("items", 1, "c"));
    odd.snapshot();
    // The other subtask gets its plan late, but before the barrier.
    SinkHarness even = sink(0, 2, saved);
    even.commit(log.delete("items", 2, "b"));
    odd.complete(1);
    assertSame("items", "bag");
  }

  @Test
  void aLostCommitIsNotCoveredByTheNextAndCausesOneCopyHoweverManyWritersNotice() throws Exception {
    scenario.wholeJob("consistency: rows");
    startFollowing();
    SinkHarness even = sink(0, 2);
    SinkHarness odd = sink(1, 2);
    even.commit(log.insert("items", 2, "a"));
    odd.commit(log.insert("items", 1, "a"));
    destination.execute(
        "DELETE FROM items", "UPDATE " + scenario.ledger("lanes") + " SET applied = 0");

    even.commit(log.update("items", 2, "b"));
    assertEmpty("items");
    assertThat(states().of(route("bag")).stale()).contains("lost some of the job's commits");

    plan = Plans.whileRunning(scenario);
    odd.adopt(plan);
    assertThat(List.of(phase("items"), phase("bag"))).containsOnly(Phase.COPYING);
  }

  @Test
  void aCheckpointWaitsForTheCommitBeforeItAndKnowsOfIt() throws Exception {
    startFollowing();
    SinkHarness first = sink();
    first.send(log.insert("items", 2, "a"));
    first.snapshot();
    Connection gate = closeGate();
    first.beginCommit();
    Future<OperatorSubtaskState> next = first.beginSnapshot();
    Patience.await().until(this::isBlocked);
    assertThat(next).isNotDone();

    gate.rollback();
    OperatorSubtaskState saved = next.get();
    assertSame("items");
    first.close();
    destination.execute(
        "DELETE FROM items", "UPDATE " + scenario.ledger("lanes") + " SET applied = 0");
    sink(0, 1, saved);
    assertThat(states().of(route("items")).stale()).contains("lost some of the job's commits");
  }

  @Test
  void aTruncationIsAPartOfItsCommit() throws Exception {
    startFollowing();
    SinkHarness first = sink();
    first.commit(log.insert("items", 1, "old"), log.insert("bag", 1, "a"));
    first.send(log.truncate("items"), log.insert("items", 2, "new"), log.insert("bag", 2, "a"));
    OperatorSubtaskState saved = first.snapshot();
    // The commit fails at its last step.
    destination.execute(
        "ALTER TABLE %s ADD CONSTRAINT stuck CHECK (applied < 3)"
            .formatted(scenario.ledger("lanes")));

    assertThatThrownBy(() -> first.complete(2)).hasStackTraceContaining("stuck");
    first.close();
    assertThat(destination.rows("SELECT word FROM items")).containsExactly("old");

    destination.execute("ALTER TABLE %s DROP CONSTRAINT stuck".formatted(scenario.ledger("lanes")));
    sink(0, 1, saved);
    assertSame("items", "bag");
  }

  @Test
  void aSupersededWriterIsRefused() throws Exception {
    startFollowing();
    SinkHarness zombie = sink();
    zombie.send(log.insert("items", 1, "a"));
    zombie.snapshot();
    states().markStale(List.of(route("bag")), "the test says so");
    start();

    assertThatThrownBy(() -> zombie.complete(1)).hasStackTraceContaining("ahead of this run");
    assertEmpty("items");
  }

  @Test
  void aNewPlanBetweenCheckpointAndCommitVoidsOnlyTheRecopiedRoute() throws Exception {
    startFollowing();
    SinkHarness sink = sink();
    sink.send(log.insert("items", 1, "a"), log.insert("bag", 1, "a"));
    sink.snapshot();
    sink.send(log.insert("items", 2, "a"), log.insert("bag", 2, "a"));
    sink.snapshot();
    sink.send(log.insert("items", 3, "a"), log.insert("bag", 3, "a"));
    planToCopy("items");

    // The first is committed under the old plan, and the others under the new one.
    sink.complete(1);
    sink.adopt(plan);
    sink.complete(2);
    assertThat(destination.rows("SELECT id FROM bag ORDER BY id")).containsExactly("1", "2");
    sink.commit();
    assertSame("bag");
    assertEmpty("items");
    assertThat(parkedPieces()).isZero();
  }

  @Test
  void aParkedChunkLargerThanOnePieceComesBackWhole() throws Exception {
    start();
    SinkHarness sink = sink();
    String large = IntStream.range(0, 200_000).mapToObj(Integer::toString).collect(joining("é"));
    sink.commit(log.insert("items", 1, large), log.insert("items", 2, "small"));
    assertThat(parkedPieces()).isGreaterThan(3);

    moveOn("items", Phase.MERGING);
    sink.merge();
    assertSame("items");
    assertThat(parkedPieces()).isZero();
  }
}
