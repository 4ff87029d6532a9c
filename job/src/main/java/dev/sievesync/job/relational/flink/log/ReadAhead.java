package dev.sievesync.job.relational.flink.log;

import dev.sievesync.job.engine.source.LogPosition;
import java.time.Duration;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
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

  /** What a checkpoint holds. */
  record Mark(LogPosition position, long emittedBytes) {}

  private final long mostBytes;
  private final LongSupplier nanoClock;
  private long emitted;
  private long checkpointed;

  /** By the numbers of the checkpoints that have yet to complete. */
  private final NavigableMap<Long, Mark> waiting = new TreeMap<>();

  private CompletableFuture<Void> roundEnd = new CompletableFuture<>();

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

  void snapshot(long checkpoint, LogPosition position) {
    waiting.put(checkpoint, new Mark(position, emitted));
  }

  /** Empty if the checkpoint is from before this reader's first. */
  Optional<Mark> completed(long checkpoint) {
    Map.Entry<Long, Mark> held = waiting.floorEntry(checkpoint);
    if (held == null) {
      return Optional.empty();
    }
    waiting.headMap(checkpoint, true).clear();
    checkpointed = held.getValue().emittedBytes();
    beginRound();
    return Optional.of(held.getValue());
  }

  private void beginRound() {
    long now = nanoClock.getAsLong();
    nanosPerByte =
        ranOut
            ? SPREAD * (now - roundBegan) / Math.max(emitted - emittedAtRound, mostBytes / 2)
            : 0;
    roundBegan = now;
    emittedAtRound = emitted;
    ranOut = false;
    roundEnd.complete(null);
    roundEnd = new CompletableFuture<>();
  }

  /** Whether the completed checkpoints hold all that was emitted. */
  boolean isEmpty() {
    return emitted == checkpointed;
  }

  /** Whether the reader has room, and is not ahead of its pace. */
  boolean mayRead() {
    return !isFull() && pause().isZero();
  }

  /** Completes when {@link #mayRead} is worth asking again. */
  CompletableFuture<Void> changed() {
    return isFull()
        ? roundEnd
        : roundEnd.copy().completeOnTimeout(null, pause().toNanos(), TimeUnit.NANOSECONDS);
  }

  /**
   * Whether the reader has to wait for a checkpoint. While one waits for the destination, the next
   * gets only half of the room. Otherwise large and tiny commits would alternate, and the reader
   * and the destination would take turns.
   */
  boolean isFull() {
    return emitted - checkpointed > mostBytes
        || (!waiting.isEmpty()
            && emitted - waiting.lastEntry().getValue().emittedBytes() > mostBytes / 2);
  }

  /** How long the reader has to wait to keep its pace, unless a checkpoint completes first. */
  Duration pause() {
    long due = (long) ((emitted - emittedAtRound) * nanosPerByte);
    return Duration.ofNanos(Math.max(0, due - (nanoClock.getAsLong() - roundBegan)));
  }
}
