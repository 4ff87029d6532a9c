package dev.sievesync.job.runtime.report;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What {@code status} prints. Its JSON has these names, and null for what is not known.
 *
 * @param copySecondsLeft an estimate, while the job is copying
 * @param bytesBehind how much of the source's log the job has yet to pass
 */
public record JobStatus(
    String job,
    State state,
    @Nullable Long copySecondsLeft,
    @Nullable Long bytesBehind,
    List<Table> tables) {
  /** Whether any process has the job. */
  public enum State {
    NOT_STARTED,
    RUNNING,
    STOPPED,
    DONE
  }

  /** Where a table is in its sync. */
  public enum Phase {
    COPYING,
    INDEXING,
    MERGING,
    FOLLOWING,
    DONE,
    TO_BE_COPIED_AGAIN,
    HELD,
    REMOVED
  }

  /**
   * One route, or the keys of a Redis job.
   *
   * @param passed logged changes that the filter turned into an upsert or a delete
   * @param written fewer than those, as only a row's last change in a checkpoint is written
   * @param reason why a held table is held
   * @param remedy what lets it go on
   */
  public record Table(
      String source,
      String destination,
      Phase phase,
      @Nullable Long copied,
      @Nullable Long passed,
      @Nullable Long filtered,
      @Nullable Long written,
      @Nullable Long lagMillis,
      @Nullable String reason,
      @Nullable String remedy) {
    public Table(
        String source,
        String destination,
        Phase phase,
        @Nullable Long copied,
        @Nullable Long passed,
        @Nullable Long filtered,
        @Nullable Long written,
        @Nullable Long lagMillis) {
      this(source, destination, phase, copied, passed, filtered, written, lagMillis, null, null);
    }

    public static Table held(String source, String destination, String reason, String remedy) {
      return new Table(
          source, destination, Phase.HELD, null, null, null, null, null, reason, remedy);
    }
  }
}
