package dev.sievesync.job.relational.flink;

import dev.sievesync.udf.change.ChangeBatch;
import java.util.stream.IntStream;
import org.apache.flink.runtime.state.KeyGroupRangeAssignment;

/** Gives each lane a key group of its own, so that every subtask has its share of lanes. */
public final class Lanes {

  /** Part of the saved format: keyed state is stored under these. */
  private static final int[] KEYS =
      IntStream.range(0, ChangeBatch.LANES)
          .map(
              lane ->
                  IntStream.iterate(0, key -> key + 1)
                      .filter(
                          key ->
                              KeyGroupRangeAssignment.assignToKeyGroup(key, ChangeBatch.LANES)
                                  == lane)
                      .findFirst()
                      .orElseThrow())
          .toArray();

  private Lanes() {}

  public static Integer keyOf(ChangeBatch batch) {
    return KEYS[batch.lane()];
  }

  /**
   * A lane of the writer with this index. A reader that keeps to one writer never waits for
   * another's.
   */
  public static int of(int subtask, int parallelism) {
    return (subtask * ChangeBatch.LANES + parallelism - 1) / parallelism % ChangeBatch.LANES;
  }
}
