package dev.sievesync.job.relational.lifecycle;

import dev.sievesync.job.engine.source.LogPosition;
import dev.sievesync.job.relational.plan.Assignment;
import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/**
 * What a flow's log reader has to know of its job.
 *
 * @param goal null while a table of the job is being copied or planned again
 */
public record Briefing(Assignment assignment, @Nullable Goal goal) {
  /**
   * Where the log ended once every copy was over. A reader that gets there has caught up.
   *
   * @param serial rises with each goal
   */
  public record Goal(long serial, LogPosition position) implements Serializable {}
}
