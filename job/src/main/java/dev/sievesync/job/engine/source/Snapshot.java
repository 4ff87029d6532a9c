package dev.sievesync.job.engine.source;

import com.fasterxml.jackson.core.type.TypeReference;
import dev.sievesync.job.support.Json;
import java.util.List;

/**
 * Which of the log's transactions a query saw. The ledger stores it as JSON under these names.
 *
 * @param end none that follows this position
 * @param next if not 0, none with this transaction number or a later one either
 * @param open nor these
 */
public record Snapshot(LogPosition end, long next, List<Long> open) {

  /** Of a query that saw exactly what precedes a position. */
  public static Snapshot at(LogPosition end) {
    return new Snapshot(end, 0, List.of());
  }

  /**
   * Whether it saw the transaction that follows the ordinal {@code boundary}, a {@link
   * LogPosition#ordinal}. Numbers wrap at 32 bits.
   */
  public boolean includes(long boundary, long transaction) {
    return boundary < end.ordinal()
        && (next == 0
            || ((int) (transaction - next) < 0
                && open.stream().noneMatch(other -> (int) (transaction - other) == 0)));
  }

  public String toJson() {
    return Json.write(this);
  }

  public static Snapshot fromJson(String json) {
    return Json.read(json, new TypeReference<>() {});
  }
}
