package dev.sievesync.job.relational.flink.log;

/**
 * Where a flow's source gets its plan. It is asked on the JobManager, each time that the whole job
 * starts.
 */
public interface PlanKeeper {
  /** For a plan that was made beforehand. */
  static PlanKeeper of(byte[] parcel) {
    return () -> parcel;
  }

  /** What {@link Parcels#open} takes. It may wait for the servers. */
  byte[] open() throws Exception;

  /** Is called every few seconds, and throws if another process has taken the job. */
  default void keepLock() throws InterruptedException {}

  default void close() {}
}
