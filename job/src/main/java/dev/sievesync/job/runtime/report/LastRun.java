package dev.sievesync.job.runtime.report;

import dev.sievesync.job.engine.jdbc.Failures;
import dev.sievesync.udf.function.FilterFailure;
import dev.sievesync.udf.problem.BadInputException;

/**
 * How a job's latest run began and ended, in epoch milliseconds, with 0 for what has not happened.
 * A run that was killed has neither end. It is stored as JSON under these names.
 *
 * @param error the failure's message; else empty
 */
public record LastRun(long started, long stopped, long failed, String error) {
  /** Release 0.1.0 recorded nothing. */
  public static final LastRun UNKNOWN = new LastRun(0, 0, 0, "");

  public static LastRun startedNow() {
    return new LastRun(System.currentTimeMillis(), 0, 0, "");
  }

  /** A failure stays, as on a cluster the job is stopped after it. */
  public LastRun stoppedNow() {
    return failed != 0 ? this : new LastRun(started, System.currentTimeMillis(), 0, "");
  }

  public LastRun failedNow(Throwable failure) {
    String message =
        failure instanceof BadInputException bad
            ? String.join("\n", bad.problems())
            : Failures.explain(failure);
    return new LastRun(started, 0, System.currentTimeMillis(), FilterFailure.withoutKey(message));
  }
}
