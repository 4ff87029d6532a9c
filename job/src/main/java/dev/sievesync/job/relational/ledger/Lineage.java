package dev.sievesync.job.relational.ledger;

import dev.sievesync.job.engine.source.ColumnOrigin;
import dev.sievesync.job.engine.source.TableHistory;
import dev.sievesync.udf.row.Bounds;
import dev.sievesync.udf.row.Column;
import dev.sievesync.udf.row.TableName;
import java.io.Serializable;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What lets a route follow DDL with no new copy. It is stored as JSON under these names.
 *
 * @param tables the source table, and then those whose changes cascade to it; none if the job only
 *     copies, or release 0.1.0 wrote the record
 * @param foreignKeys each cascade's {@link Cascade#foreignKeyShape}
 * @param version counts the times that the route was altered in place since its copy
 * @param upgrades for the last few of those times, where each written column came from
 * @param reloads for each of those times, the rows that were reloaded
 * @param due what its table still needs. Every route into the table has the same list
 * @param paddings the table's columns that only other routes write, while DDL goes round the shards
 */
public record Lineage(
    List<TableHistory> tables,
    List<String> foreignKeys,
    int version,
    List<List<ColumnOrigin>> upgrades,
    List<List<Bounds>> reloads,
    List<Alteration> due,
    List<Padding> paddings)
    implements Serializable {

  public static final Lineage NONE =
      new Lineage(List.of(), List.of(), 0, List.of(), List.of(), List.of(), List.of());

  /** Changes wait in a checkpoint or parked for seconds. Older ones call for a new copy. */
  private static final int KEPT_UPGRADES = 16;

  /**
   * What a route writes to a column that it does not have.
   *
   * @param column named as at the destination, and typed as at the source that has it
   * @param fill in hexadecimal; null for NULL
   * @param throughout whether all the route's rows have it, and not only those written lately
   */
  public record Padding(Column column, @Nullable String fill, boolean throughout)
      implements Serializable {}

  public Optional<TableHistory> of(TableName table) {
    return tables.stream().filter(each -> each.schema().name().equals(table)).findFirst();
  }

  public Lineage withTables(List<TableHistory> others, List<String> otherKeys) {
    return new Lineage(others, otherKeys, version, upgrades, reloads, due, paddings);
  }

  public Lineage withDue(List<Alteration> rest) {
    return new Lineage(tables, foreignKeys, version, upgrades, reloads, rest, paddings);
  }

  /** The next version, whose written columns have these origins among this one's. */
  public Lineage altered(
      List<ColumnOrigin> origins, List<Alteration> statements, List<Padding> pads) {
    return new Lineage(
        tables,
        foreignKeys,
        version + 1,
        lastFew(upgrades, origins),
        lastFew(reloads, Alteration.reloaded(statements)),
        statements,
        pads);
  }

  private static <T> List<T> lastFew(List<T> earlier, T next) {
    return Stream.concat(earlier.stream(), Stream.of(next))
        .skip(Math.max(0, earlier.size() + 1 - KEPT_UPGRADES))
        .toList();
  }

  /** The rows that were reloaded since an earlier version, if that is still kept. */
  public Optional<List<Bounds>> reloadedSince(int earlier) {
    return upgradesFrom(earlier)
        .map(
            steps ->
                reloads.stream()
                    .skip(reloads.size() - steps.size())
                    .flatMap(List::stream)
                    .toList());
  }

  /** The steps from an earlier version to this one, if they are still kept. */
  public Optional<List<List<ColumnOrigin>>> upgradesFrom(int earlier) {
    int first = upgrades.size() - (version - earlier);
    return first < 0 || earlier > version
        ? Optional.empty()
        : Optional.of(upgrades.subList(first, upgrades.size()));
  }
}
