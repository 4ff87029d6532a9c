package dev.sievesync.job.engine.source;

import dev.sievesync.udf.row.TableName;
import java.sql.SQLException;

/**
 * Reads a log from a position. From the same position it must always give the same changes in the
 * same order, because they are numbered by counting.
 */
public interface LogReader {
  /**
   * Reads until {@link #stop} is called or the thread is interrupted. The first event is a
   * boundary, sent once the source has shown that it still has the position.
   */
  void run(Listener listener) throws Exception;

  /** Lets the source discard what lies before {@code position}. Any thread may call it. */
  void acknowledge(LogPosition position);

  /** Any thread may call it. */
  void stop();

  /** Takes what a reader finds, and blocks while it has no room. */
  interface Listener {
    void accept(LogEvent event) throws InterruptedException;

    /**
     * Is told of a table whose later changes the reader leaves out, as it has to be copied again.
     */
    void abandon(TableName table, String cause) throws SQLException;

    /**
     * Whether it takes truncations and halts. If not, their tables are abandoned. Accepting a halt
     * blocks until the reader is stopped.
     */
    default boolean followsDdl() {
      return false;
    }

    /** Is told of DDL that may have added or dropped an index. The reader goes on. */
    default void reindexed() {}
  }
}
