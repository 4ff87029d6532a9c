package dev.sievesync.job.relational.flink.log;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sievesync.job.engine.source.LogEnd;
import dev.sievesync.job.engine.source.LogEvent;
import dev.sievesync.job.engine.source.LogPosition;
import dev.sievesync.job.relational.ledger.Lag;
import dev.sievesync.job.relational.ledger.Reports;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The lag's arithmetic, on a clock that the test moves. */
class LagMeterTest {
  private static final long START = 1_000_000_000;

  private long now = START;
  private long sourceClockAhead;
  private long checkpoint;
  private LagMeter meter = new LagMeter(() -> now);

  @Test
  void aChangeLagsUntilTheCheckpointAfterItsOwnAndOtherTablesDoNot() {
    commit("a", 1, now);
    checkpoint();
    idle(60, 1);
    commit("a", 2, now);

    assertThat(lag("a")).isEqualTo(60_000);
    assertThat(lag("b")).isZero();
    assertThat(meter.lag().worstMillis(now)).isEqualTo(60_000);
    assertThat(meter.lag().isBlocked("a", now, now)).isTrue();
    assertThat(meter.lag().isBlocked("b", now, now)).isFalse();

    idle(1, 2);
    checkpoint();
    assertThat(lag("a")).isEqualTo(1_000);
    checkpoint();
    assertThat(lag("a")).isZero();
  }

  @Test
  void anAbortedCheckpointCommitsNothing() {
    commit("a", 1, now);
    meter.snapshot(++checkpoint);
    idle(5, 1);
    checkpoint();

    assertThat(lag("a")).isEqualTo(5_000);
  }

  @Test
  void whatIsNotReadCountsForEveryTable() {
    commit("a", 1, now);
    idle(3_600, 1);
    assertThat(lag("b")).isZero();

    idle(2_000, 9);
    assertThat(lag("b")).isEqualTo(2_000_000);
    commit("a", 5, now - 20_000);
    assertThat(lag("b")).isEqualTo(20_000);
    meter.reached(new LogEvent.Boundary(at(9), 0));
    assertThat(lag("b")).isZero();

    now += 30_000;
    assertThat(lag("b")).as("the source does not answer").isEqualTo(30_000);
  }

  @Test
  void aTransactionThatIsReadInPartStaysPending() {
    commit("b", 1, now);
    meter.changed(List.of("a"));
    now += 1_000;
    checkpoint();
    checkpoint();

    assertThat(lag("a")).isEqualTo(1_000);
  }

  @ParameterizedTest
  @ValueSource(longs = {-3_600_000, 0, 3_600_000})
  void theSourcesClockMayBeWrong(long ahead) {
    sourceClockAhead = ahead;
    idle(1, 9);
    commit("a", 1, now - 8_000);

    assertThat(lag("a")).isEqualTo(8_000);
  }

  @Test
  void aCommitTimeInWholeSecondsIsNoEarlierThanTheLastLookBeforeIt() {
    now += 900;
    idle(1, 0);
    commit("a", 1, now - 900);

    assertThat(lag("a")).isZero();
  }

  @Test
  void restartsDoNotResetIt() {
    commit("a", 1, now);
    idle(10, 1);
    for (int restart = 0; restart < 3; restart++) {
      Lag last = reported();
      now += 10_000;
      meter = new LagMeter(() -> now);
      meter.resume(last);
    }
    assertThat(lag("a")).isEqualTo(40_000);

    commit("a", 1, START);
    idle(1, 1);
    checkpoint();
    assertThat(lag("a")).isEqualTo(41_000);
    checkpoint();
    assertThat(lag("a")).isZero();
  }

  @Test
  void aReportThatIsNotRenewedAges() {
    commit("a", 1, now);
    idle(4, 1);
    Lag report = reported();

    assertThat(report.millisAsReported("a", now, now + 1_500)).isEqualTo(5_500);
    assertThat(report.millisAsReported("b", now, now + 1_500)).isZero();
    assertThat(report.millisAsReported("b", now, now + 9_000)).isEqualTo(9_000);
    assertThat(report.millisIfStopped("b", now + 1_500)).isEqualTo(1_500);
  }

  private Lag reported() {
    return Lag.of(new Reports.Report("LOG ", now, meter.lag().figures(), null));
  }

  private long lag(String route) {
    return meter.lag().millis(route, now);
  }

  private void commit(String route, long end, long millis) {
    meter.changed(List.of(route));
    meter.reached(new LogEvent.Boundary(at(end), millis + sourceClockAhead));
  }

  private void checkpoint() {
    meter.snapshot(++checkpoint);
    meter.completed(checkpoint);
  }

  /** Time passes, and each second the log is found to end at {@code end}. */
  private void idle(int seconds, long end) {
    for (int i = 0; i < seconds; i++) {
      now += 1_000;
      meter.sawEnd(new LogEnd(at(end), now + sourceClockAhead), now);
    }
  }

  private static LogPosition at(long offset) {
    return new LogPosition("", "", offset);
  }
}
