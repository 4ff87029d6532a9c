package dev.sievesync.job.relational.flink.log;

import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sievesync.job.engine.source.LogPosition;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class ReadAheadTest {
  private Duration now = Duration.ZERO;
  private final ReadAhead ahead = new ReadAhead(1_000, () -> now.toNanos());

  @Test
  void aCompletedCheckpointMakesRoomForAsMuchAsItHolds() {
    ahead.emitted(700);
    ahead.snapshot(1, LogPosition.NONE);
    ahead.emitted(1_001);
    assertThat(ahead.isFull()).isTrue();
    CompletableFuture<Void> changed = ahead.changed();
    assertThat(ahead.completed(0)).isEmpty();
    assertThat(changed).isNotDone();

    assertThat(ahead.completed(1)).contains(new ReadAhead.Mark(LogPosition.NONE, 700));
    assertThat(changed).isDone();
    ahead.emitted(1_700);
    assertThat(ahead.isFull()).isFalse();
    ahead.emitted(1_701);
    assertThat(ahead.isFull()).isTrue();
  }

  @Test
  void whileACheckpointWaitsTheNextGetsHalfOfTheRoom() {
    ahead.snapshot(1, LogPosition.NONE);
    ahead.emitted(100);
    ahead.snapshot(2, LogPosition.NONE);
    ahead.completed(1);

    ahead.emitted(600);
    assertThat(ahead.isFull()).isFalse();
    ahead.emitted(601);
    assertThat(ahead.isFull()).isTrue();
    ahead.completed(2);
    assertThat(ahead.isFull()).isFalse();
  }

  @Test
  void aReaderThatHadRoomToSpareNeverPauses() {
    round(1, 400, Duration.ofSeconds(1));

    ahead.emitted(900);
    assertThat(ahead.pause()).isZero();
  }

  @Test
  void aReaderThatRanOutOfRoomSpreadsAsMuchOverMostOfTheNextRound() {
    round(1, 800, Duration.ofSeconds(1));

    ahead.emitted(1_000);
    assertThat(ahead.pause()).isEqualTo(ofMillis(200));
    now = now.plusMillis(150);
    assertThat(ahead.pause()).isEqualTo(ofMillis(50));
    now = now.plusMillis(100);
    assertThat(ahead.pause()).isZero();
  }

  @Test
  void aLongStallSlowsOnlyTheRoundAfterIt() {
    round(1, 800, Duration.ofMinutes(5));
    ahead.emitted(810);
    assertThat(ahead.pause()).isEqualTo(Duration.ofSeconds(3));

    round(2, 810, ofMillis(250));
    ahead.emitted(1_200);
    assertThat(ahead.pause()).isZero();
  }

  private void round(long checkpoint, long emittedUpTo, Duration time) {
    ahead.snapshot(checkpoint, LogPosition.NONE);
    ahead.emitted(emittedUpTo);
    now = now.plus(time);
    ahead.completed(checkpoint);
  }
}
