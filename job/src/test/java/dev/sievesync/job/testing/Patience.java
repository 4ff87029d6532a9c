package dev.sievesync.job.testing;

import java.time.Duration;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;

/** Waits on conditions. The limit only ends a test that hangs; it measures nothing. */
public final class Patience {
  private Patience() {}

  /** A table that a condition asks about may not exist yet. */
  public static ConditionFactory await() {
    return Awaitility.await()
        .atMost(Duration.ofMinutes(2))
        .pollInterval(Duration.ofMillis(20))
        .pollInSameThread()
        .ignoreExceptionsInstanceOf(IllegalStateException.class);
  }
}
