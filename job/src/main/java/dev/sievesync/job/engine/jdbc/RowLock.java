package dev.sievesync.job.engine.jdbc;

/** What a query keeps other sessions from doing to its rows until the transaction ends. */
public enum RowLock {
  /** From changing them. */
  SHARED,
  /** From changing them, and from locking them exclusively too. */
  EXCLUSIVE
}
