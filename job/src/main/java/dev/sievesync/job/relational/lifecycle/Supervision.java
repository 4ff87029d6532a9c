package dev.sievesync.job.relational.lifecycle;

import java.io.Serializable;

/** How a flow's source, which travels in the job graph, finds its job's {@link Supervisor}. */
public interface Supervision extends Serializable {
  /** Is called on the JobManager each time that the whole job starts. It may wait for servers. */
  Line open(String flow) throws Exception;

  /** {@code release} is run when the source is closed. */
  record Line(Readers readers, Runnable release) {}
}
