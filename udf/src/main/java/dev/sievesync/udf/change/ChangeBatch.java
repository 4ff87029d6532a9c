package dev.sievesync.udf.change;

import java.util.List;

/**
 * Changes of one route, in order.
 *
 * @param route the route's place in its flow
 * @param lane the bucket of table and key. All logged changes to one key share a lane, and a lane
 *     has one writer. Copied rows may take any lane.
 */
public record ChangeBatch(int route, int lane, Origin origin, List<Change> changes) {
  /** Part of the saved format: the destination records its progress by lane. */
  public static final int LANES = 64;

  /** Where the changes were read. */
  public enum Origin {
    COPY,
    LOG
  }
}
