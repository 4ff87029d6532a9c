package dev.sievesync.job.relational.ledger;

/** How far a flow has come. The ledger stores the names. */
public enum Phase {
  /** Tables and the source's log are being set up. No row has been written. */
  PREPARING,
  /** Copied rows may be loaded. */
  COPYING,
  /** The copy is committed, and a late load is refused, as it could bring a deleted row back. */
  INDEXING,
  /** The copied tables have their keys and indexes. */
  FOLLOWING,
  /** A job that only copies has finished. */
  DONE
}
