package dev.sievesync.udf.function;

/** The Flink metrics from which a run knows how far its job has come. */
public final class MetricNames {
  /** The group that holds a table's metrics, by route id. */
  public static final String TABLE = "table";

  /** A table's counter of copied rows. */
  public static final String COPIED = "copied";

  /** A table's gauge of the parts of its copy, from when the first is begun. */
  public static final String RANGES = "ranges";

  public static final String RANGES_DONE = "rangesDone";

  /** A log reader's gauge: 1 once it has emitted all that the source had when following began. */
  public static final String CAUGHT_UP = "caughtUp";

  /** A log reader's gauge: 1 while any of its job's tables is being copied. */
  public static final String COPYING = "copying";

  /** A log reader's counter. */
  public static final String CHANGES = "changesRead";

  /** A log reader's gauge: the age of the oldest source commit that the destination lacks. */
  public static final String LAG_MILLIS = "lagMillis";

  /** The same for each of its tables. */
  public static final String TABLE_LAG_MILLIS = "tableLagMillis";

  /** A log reader's gauge: the LSN, or the binlog file's number times 2^32 plus the offset. */
  public static final String POSITION = "position";

  /**
   * A table's counter of the rows that commits have written or deleted since the job last started.
   */
  public static final String WRITTEN = "written";

  /** A table's counters of logged changes that the destination needs, and that it does not. */
  public static final String PASSED = "passed";

  public static final String FILTERED = "filtered";

  /** A log reader's gauge of the log that the source has to keep for it. */
  public static final String RETAINED_LOG_BYTES = "retainedLogBytes";

  /**
   * A log reader's report of the {@link #POSITION} before which the destination has every change.
   */
  public static final String APPLIED_UP_TO = "appliedUpTo";

  /** A log reader's report of the times from which its lag is worked out. */
  public static final String READ_UP_TO_MILLIS = "readUpToMillis";

  public static final String PENDING_SINCE = "pendingSince";
  public static final String COMMITTING_SINCE = "committingSince";
  public static final String REPORTED_MILLIS = "reportedMillis";

  public static final String COPY_SECONDS_LEFT = "copySecondsLeft";

  private MetricNames() {}
}
