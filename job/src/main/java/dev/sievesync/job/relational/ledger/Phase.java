package dev.sievesync.job.relational.ledger;

import dev.sievesync.job.config.Mode;

/**
 * Where a route is in its life. Each route has its own phase, and the ledger stores the names.
 *
 * <pre>
 * WAITING -> COPYING -> INDEXING -> MERGING -> FOLLOWING
 *                                -> DONE
 * MERGING or FOLLOWING -> ALTERING -> MERGING
 * </pre>
 *
 * Any phase can lead back to WAITING, and WAITING to RETIRED. Only a new plan ends WAITING.
 */
public enum Phase {
  /** It is to be copied under the next plan, and nothing may write its rows. */
  WAITING(Changes.DROPPED),
  /** Its ranges are loaded. */
  COPYING(Changes.PARKED),
  /**
   * The copy is committed, and a late load is refused, as it could bring a deleted row back. Old
   * rows are swept out and indexes built.
   */
  INDEXING(Changes.PARKED),
  /** Its table follows DDL at the source, in place. */
  ALTERING(Changes.PARKED),

  /** The parked changes are applied, oldest first. */
  MERGING(Changes.APPLIED_AFTER_PARKED),
  FOLLOWING(Changes.APPLIED),
  /** Its job only copies, and has. */
  DONE(Changes.DROPPED),
  /** It has left the job. The record stays, so that the route can come back. */
  RETIRED(Changes.DROPPED);

  /** What a commit does with a route's logged changes. */
  public enum Changes {
    /** A later copy has their effect, or nobody wants it. */
    DROPPED,
    PARKED,
    /** They are parked for as long as earlier ones are. */
    APPLIED_AFTER_PARKED,
    APPLIED
  }

  private final Changes changes;

  Phase(Changes changes) {
    this.changes = changes;
  }

  public Changes changes() {
    return changes;
  }

  /** The phase that follows once this one's work is done. */
  public Phase next(Mode mode) {
    return switch (this) {
      case COPYING -> INDEXING;
      case INDEXING -> mode.follows() ? MERGING : DONE;
      case ALTERING -> MERGING;
      case MERGING -> FOLLOWING;
      case WAITING, FOLLOWING, DONE, RETIRED ->
          throw new IllegalStateException("Only a new plan ends the phase " + this);
    };
  }

  /** Whether rows are still to be loaded. */
  public boolean awaitsRows() {
    return this == WAITING || this == COPYING;
  }

  /** Whether the copy, or what follows it, is not over. */
  public boolean isUnfinished() {
    return awaitsRows() || this == INDEXING || this == ALTERING || this == MERGING;
  }
}
