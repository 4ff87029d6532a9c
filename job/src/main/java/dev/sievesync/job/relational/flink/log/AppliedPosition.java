package dev.sievesync.job.relational.flink.log;

import dev.sievesync.job.engine.source.LogPosition;
import org.jspecify.annotations.Nullable;

/**
 * Works out, for {@code verify}, the ordinal in the log before which the destination has every
 * change. The sink commits a checkpoint before it takes the next, so that is where the one before
 * the last completed one stood, or anywhere later that nothing was emitted up to.
 */
final class AppliedPosition {
  /** {@code bytes} counts all that was emitted before {@code ordinal}. */
  private record Point(long ordinal, long bytes) {}

  private @Nullable Point committed;
  private @Nullable Point checkpointed;
  private @Nullable Point read;

  synchronized void read(LogPosition position, long emittedBytes) {
    read = new Point(position.ordinal(), emittedBytes);
  }

  synchronized void checkpointed(LogPosition position, long emittedBytes) {
    committed = checkpointed;
    checkpointed = new Point(position.ordinal(), emittedBytes);
  }

  /** 0 until it is known. */
  synchronized long ordinal() {
    if (committed == null) {
      return 0;
    }
    return read != null && read.bytes() == committed.bytes() ? read.ordinal() : committed.ordinal();
  }
}
