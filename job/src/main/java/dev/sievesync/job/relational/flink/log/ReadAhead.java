package dev.sievesync.job.relational.flink.log;

import java.time.Duration;
import java.util.function.LongSupplier;

/**
 * How far, and how fast, a log's reader may get ahead of the checkpoints. The sink holds changes
 * until their checkpoint completes, so this bounds its memory. All amounts count the bytes that the
 * reader has emitted since it started.
 *
 * <p>A round is the time between two completed checkpoints. A reader that ran out of room in one
 * spreads its reading over the next. A burst would gain nothing then, and would take the processor
 * from the commit that everything is waiting for.
 */
final class ReadAhead {
  /** Of the last round's time. It is under 1, so that the reader notices a faster destination. */
  private static final double SPREAD = 0.8;

  private final long mostBytes;
  private final LongSupplier nanoClock;
  private long emitted;
  private long checkpointed;

  private long lastSnapshot;
  private long emittedAtSnapshot;
  private boolean snapshotWaits;

  private long roundBegan;
  private long emittedAtRound;
  private boolean ranOut;
  private double nanosPerByte;

  ReadAhead(long mostBytes, LongSupplier nanoClock) {
    this.mostBytes = mostBytes;
    this.nanoClock = nanoClock;
    this.roundBegan = nanoClock.getAsLong();
  }

  void emitted(long bytes) {
    emitted = bytes;
    ranOut |= isFull();
  }

  /** Returns how much the checkpoint holds. */
  long snapshot(long checkpoint) {
    lastSnapshot = checkpoint;
    emittedAtSnapshot = emitted;
    snapshotWaits = true;
    return emitted;
  }

  /** {@code bytes} is what {@link #snapshot} returned for it. */
  void completed(long checkpoint, long bytes) {
    checkpointed = bytes;
    snapshotWaits = checkpoint < lastSnapshot;
    long now = nanoClock.getAsLong();
    nanosPerByte =
        ranOut
            ? SPREAD * (now - roundBegan) / Math.max(emitted - emittedAtRound, mostBytes / 2)
            : 0;
    roundBegan = now;
    emittedAtRound = emitted;
    ranOut = false;
  }

  /** Whether the completed checkpoints hold all that was emitted. */
  boolean isEmpty() {
    return emitted == checkpointed;
  }

  /**
   * Whether the reader has to wait for a checkpoint. While one waits for the destination, the next
   * gets only half of the room. Otherwise large and tiny commits would alternate, and the reader
   * and the destination would take turns.
   */
  boolean isFull() {
    return emitted - checkpointed > mostBytes
        || (snapshotWaits && emitted - emittedAtSnapshot > mostBytes / 2);
  }

  /** How long the reader has to wait to keep its pace, unless a checkpoint completes first. */
  Duration pause() {
    long due = (long) ((emitted - emittedAtRound) * nanosPerByte);
    return Duration.ofNanos(Math.max(0, due - (nanoClock.getAsLong() - roundBegan)));
  }
}
