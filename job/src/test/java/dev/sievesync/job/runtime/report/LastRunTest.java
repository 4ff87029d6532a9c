package dev.sievesync.job.runtime.report;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sievesync.udf.problem.CannotContinueException;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LastRunTest {
  /** The row may be one that the filter leaves out, and the record goes to the destination. */
  @ParameterizedTest
  @ValueSource(
      strings = {
        "t: the FilterCondition fails on the row with id = a: secret: division by zero (SQLSTATE"
            + " 22012).",
        "t: the column \"c\" of the row with id = secret holds bytes that the source cannot send as"
            + " UTF-8"
      })
  void aFailureAtTheSourceIsKeptWithoutTheRowsKey(String message) {
    assertThat(LastRun.UNKNOWN.failedNow(new CannotContinueException(message)).error())
        .containsPattern("a row(: division by zero| holds bytes)")
        .doesNotContain("secret");
  }
}
