package dev.sievesync.job.runtime.report;

import java.time.Duration;
import java.util.Map;

/**
 * What a running job is doing.
 *
 * @param tables by route id
 * @param readersFollowing how many log readers have started, and know of no table that is being
 *     copied
 * @param readersCaughtUp how many of those have read all that the source had when they began
 * @param changesRead since the job was last started or restarted
 */
public record RunProgress(
    Map<String, Table> tables,
    long readersFollowing,
    long readersCaughtUp,
    long changesRead,
    Duration lag,
    long restarts) {

  /** A table's copies since the job last started. It has no ranges until one begins. */
  public record Table(long rowsCopied, long rangesDone, long ranges) {
    public Table minus(Table other) {
      return new Table(
          rowsCopied - other.rowsCopied, rangesDone - other.rangesDone, ranges - other.ranges);
    }

    public Table plus(Table other) {
      return new Table(
          rowsCopied + other.rowsCopied, rangesDone + other.rangesDone, ranges + other.ranges);
    }
  }
}
