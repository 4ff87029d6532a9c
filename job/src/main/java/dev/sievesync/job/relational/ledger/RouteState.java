package dev.sievesync.job.relational.ledger;

import java.io.Serializable;

/**
 * The part of a route's record that changes while the job runs.
 *
 * @param generation the one in which it was last copied, or began to be followed with no copy
 * @param stale why it has to be copied again; else empty
 * @param behindSince when it went stale or joined the job, in epoch milliseconds; 0 while it
 *     follows
 * @param rowsCopied by its latest copy, but for those that {@link CopyProgress} still counts
 * @param truncated the number of the last truncation that its table has had; earlier changes are
 *     void
 */
public record RouteState(
    int generation, Phase phase, String stale, long behindSince, long rowsCopied, long truncated)
    implements Serializable {
  /** Release 0.1.0 did not record the time. */
  public long behindSinceOr(long fallback) {
    return behindSince == 0 ? fallback : behindSince;
  }

  /** Whether it calls for a new plan. */
  public boolean isStale() {
    return phase != Phase.RETIRED && !stale.isEmpty();
  }
}
