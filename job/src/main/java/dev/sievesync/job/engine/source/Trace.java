package dev.sievesync.job.engine.source;

import dev.sievesync.udf.row.Column;
import dev.sievesync.udf.row.Partition;
import dev.sievesync.udf.row.TableSchema;
import java.util.List;
import java.util.stream.IntStream;

/**
 * What DDL has done to a table since it was recorded.
 *
 * @param versions the forms that it went through, starting with the recorded one; none if it is
 *     untouched
 * @param doubt why its rows cannot be told from the earlier ones at all; else empty
 */
public record Trace(List<TableVersion> versions, String doubt) {

  public static final Trace UNTOUCHED = new Trace(List.of(), "");

  /**
   * A table to be traced.
   *
   * @param since the DDL before this is accounted for
   */
  public record Question(TableHistory recorded, TableSchema now, LogPosition since) {

    /** Whether the catalog shows that DDL has touched it. Some DDL shows only in the log. */
    public boolean differs() {
      TableSchema old = recorded.schema();
      return !old.columnNames().equals(now.columnNames())
          || !old.key().equals(now.key())
          || !old.identity().equals(now.identity())
          || !old.stamps().equals(now.stamps())
          || !old.descendants().equals(now.descendants())
          || !versioned(old).equals(versioned(now))
          || IntStream.range(0, old.columns().size())
              .anyMatch(i -> differs(old.columns().get(i), now.columns().get(i)));
    }

    private static List<Partition> versioned(TableSchema table) {
      return table.partitions().stream()
          .filter(each -> !each.version().isEmpty())
          .map(each -> each.within(null))
          .toList();
    }

    private static boolean differs(Column old, Column now) {
      return !TableHistory.isDefinedAlike(old, now) || old.nullable() != now.nullable();
    }
  }

  public static Trace doubted(String cause) {
    return new Trace(List.of(), cause);
  }
}
