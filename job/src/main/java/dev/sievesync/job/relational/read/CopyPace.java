package dev.sievesync.job.relational.read;

import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;

/**
 * Holds its readers to a number of rows a second together. A pause earns them no burst afterwards.
 */
public final class CopyPace {
  private static final int BATCHES_PER_SECOND = 10;
  private static final int MOST_STEP_ROWS = 50_000;

  interface Sleeper {
    void sleep(long nanos) throws InterruptedException;
  }

  private final double rowsPerSecond;
  private final LongSupplier clock;
  private final Sleeper sleeper;
  private long lastDue;

  /** {@code rowsPerSecond} may be infinite; {@code clock} tells nanoseconds. */
  CopyPace(double rowsPerSecond, LongSupplier clock, Sleeper sleeper) {
    this.rowsPerSecond = rowsPerSecond;
    this.clock = clock;
    this.sleeper = sleeper;
    this.lastDue = clock.getAsLong();
  }

  public static CopyPace of(double rowsPerSecond) {
    return new CopyPace(rowsPerSecond, System::nanoTime, TimeUnit.NANOSECONDS::sleep);
  }

  public boolean isCapped() {
    return Double.isFinite(rowsPerSecond);
  }

  /** The most rows to pass on at once. */
  public int batchRows() {
    return (int) Math.max(1, rowsPerSecond / BATCHES_PER_SECOND);
  }

  /** About how many rows to ask the source for at once. */
  public int stepRows() {
    return (int) Math.min(rowsPerSecond, MOST_STEP_ROWS);
  }

  /** Waits until {@code rows} more may pass. The time that reading them took counts. */
  public void await(int rows) throws InterruptedException {
    long wait = reserve(rows);
    if (wait > 0) {
      sleeper.sleep(wait);
    }
  }

  private synchronized long reserve(int rows) {
    long now = clock.getAsLong();
    long wait = Math.max(0, (long) Math.ceil(rows * 1e9 / rowsPerSecond) - (now - lastDue));
    lastDue = now + wait;
    return wait;
  }
}
