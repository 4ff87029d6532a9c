package dev.sievesync.job.runtime.report;

import java.util.List;

/**
 * The counts of one destination table or Redis database. Its JSON has these names.
 *
 * @param changing the rows that were written so often that the two sides could not be compared
 * @param left the differences that are still there: all of them, unless they were repaired
 */
public record Tally(
    List<String> sources,
    String destination,
    long sourceRows,
    long destinationRows,
    long missing,
    long extra,
    long different,
    long changing,
    long left) {

  public long differences() {
    return missing + extra + different;
  }

  public Tally leaving(long afterRepair) {
    return new Tally(
        sources,
        destination,
        sourceRows,
        destinationRows,
        missing,
        extra,
        different,
        changing,
        afterRepair);
  }
}
