package dev.sievesync.udf.change;

import java.util.List;

/**
 * Logged changes of one route, in order.
 *
 * @param route the route's index in its flow
 * @param lane the bucket of table and key. All changes to one key share a lane, and a lane has one
 *     writer.
 * @param logOrdinal where in the log the last change's transaction begins, as a number that grows
 * @param transaction the source's number for the one transaction of these changes, if the snapshot
 *     of a table without a key may hold it; else {@link #PAST_COPY}
 */
public record ChangeBatch(
    int route, int lane, Origin origin, long logOrdinal, long transaction, List<Change> changes) {
  /** Part of the saved format: the destination records its progress by lane. */
  public static final int LANES = 64;

  public static final long PAST_COPY = Long.MIN_VALUE;

  public ChangeBatch with(List<Change> others) {
    return new ChangeBatch(route, lane, origin, logOrdinal, transaction, others);
  }

  /** Whose log the changes are from. Saved state holds the names. */
  public enum Origin {
    LOG,
    /** A parent table's; see {@link Change#ofCascade}. */
    CASCADE,
    /** The table's own, where it was emptied. Every lane gets it, as a change with no cells. */
    TRUNCATE
  }
}
