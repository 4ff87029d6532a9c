package dev.sievesync.job.relational.flink.log;

import dev.sievesync.job.engine.source.LogEvent;
import dev.sievesync.job.runtime.Handoff;

/** How far a log reader is behind. One thread tells it what is emitted, and any may ask. */
final class LagMeter {
  private static final long IDLE_MILLIS = 2_000;

  private volatile long lagMillis;
  private volatile long lastReadMillis;
  private volatile long transactionBeganMillis;

  void reached(LogEvent.Boundary boundary) {
    transactionBeganMillis = 0;
    if (boundary.commitMillis() > 0) {
      lastReadMillis = System.currentTimeMillis();
      lagMillis = Math.max(0, lastReadMillis - boundary.commitMillis());
    }
  }

  /** A commit's time comes at its end, so a long transaction counts from when it was begun on. */
  void pausedInTransaction() {
    if (transactionBeganMillis == 0) {
      transactionBeganMillis = System.currentTimeMillis();
    }
  }

  long millis(Handoff<?> unread) {
    long now = System.currentTimeMillis();
    long began = transactionBeganMillis;
    long lag = unread.isEmpty() && now - lastReadMillis > IDLE_MILLIS ? 0 : lagMillis;
    return began == 0 ? lag : lag + now - began;
  }
}
