package dev.sievesync.job.relational.plan;

import dev.sievesync.job.relational.ledger.LedgerEntry;
import dev.sievesync.udf.problem.PlanOutdatedException;
import java.io.Serializable;
import org.apache.flink.util.ExceptionUtils;

/**
 * What a flow's operators work from. It reaches them in the stream, ahead of any row, so that a job
 * on a cluster can be planned again without being submitted again.
 *
 * @param replansInPlace whether an outdated plan restarts the job, rather than ends it
 * @param flows how many the job has, this one included. They share its checkpoints and its heap.
 */
public record Assignment(Flow flow, LedgerEntry entry, boolean replansInPlace, int flows)
    implements Serializable {

  /**
   * Runs a step of an operator, and lets Flink restart the job if a new plan would then be made.
   */
  public void guard(Runnable step) {
    try {
      step.run();
    } catch (RuntimeException e) {
      throw forFlink(e);
    }
  }

  public RuntimeException forFlink(RuntimeException failure) {
    return ExceptionUtils.findThrowable(failure, PlanOutdatedException.class)
        .filter(unused -> replansInPlace)
        .map(RuntimeException.class::cast)
        .orElse(failure);
  }
}
