package dev.sievesync.job.support;

import java.util.concurrent.TimeUnit;

/** Paces a poll whose cost grows with the number of tables. */
public final class Polling {
  private static final int PAUSE_PER_WORK = 10;
  private static final long LONGEST_PAUSE_MILLIS = 1_000;

  private Polling() {}

  /** The milliseconds to wait after a look that began at a {@link System#nanoTime}. */
  public static long pauseAfter(long began, long leastMillis) {
    long took = TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - began);
    return Math.max(leastMillis, Math.min(took * PAUSE_PER_WORK, LONGEST_PAUSE_MILLIS));
  }
}
