package dev.sievesync.job.ledger;

import dev.sievesync.job.engine.LogPosition;
import java.io.Serializable;
import java.util.List;

/**
 * What the ledger keeps of one route. It is stored as JSON under these names.
 *
 * @param generation the one in which it was last copied
 * @param since where the changes of its source table start to count
 * @param traces the source table's {@link TableSchema#traces} when it was copied
 * @param stale what happened to the source table that the log could not bring; else empty
 */
public record RouteRecord(
    Outline outline,
    int generation,
    Sweep sweep,
    LogPosition since,
    List<String> traces,
    String stale)
    implements Serializable {

  /**
   * All that the rows written so far depend on.
   *
   * @param shape a digest of the source table's columns and key
   * @param filterColumns the types of the columns that the filter reads
   * @param sharesTable whether the table may hold rows that the job did not write
   * @param columns the source's names for {@code targetColumns}
   */
  public record Outline(
      String source,
      String target,
      String shape,
      String filter,
      String filterColumns,
      List<String> columns,
      List<String> targetColumns,
      List<String> key,
      List<String> laneColumns,
      boolean tracksOwners,
      boolean sharesTable)
      implements Serializable {}

  /** Which rows are deleted when a copy is over, unless that copy brought them. */
  public enum Sweep {
    /** The table had no row of this route. */
    NONE,
    /** This route's. */
    OWN,
    /** This route's, and those written before owners were recorded. */
    OWN_AND_UNOWNED
  }

  public RouteRecord staleBecause(String cause) {
    return new RouteRecord(outline, generation, sweep, since, traces, cause);
  }
}
