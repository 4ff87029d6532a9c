package dev.sievesync.job.engine.destination;

import dev.sievesync.job.engine.jdbc.Database;
import dev.sievesync.udf.row.Column;
import dev.sievesync.udf.row.ColumnType;
import dev.sievesync.udf.row.Index;
import dev.sievesync.udf.row.TableName;
import dev.sievesync.udf.row.TableSchema;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Plain indexes for a destination's tables. */
public interface IndexDesigner {
  /**
   * A source's index, and what becomes of its table.
   *
   * @param parts the index's leading columns that are written, under the destination's names
   * @param columns the destination's column for each written one, by the source's name
   * @param sourceTypes the types that the sources give each column, by the destination's name
   * @param everywhere whether each table that is merged into the destination's has this index
   */
  record Wish(
      Database origin,
      TableSchema source,
      Index index,
      List<Index.Part> parts,
      Map<String, Column> columns,
      Map<String, List<ColumnType>> sourceTypes,
      boolean everywhere) {
    public ColumnType typeOf(Index.Part part) {
      return columns.values().stream()
          .filter(column -> column.name().equals(part.column()))
          .findFirst()
          .orElseThrow()
          .type();
    }
  }

  /**
   * An index that can be built.
   *
   * @param definition what {@link #create} takes
   * @param columns the columns that it reads
   * @param plain whether it is an ascending B-tree over just those columns
   * @param fallible whether only the source's own index keeps out the rows that it would refuse
   * @param prerequisites repeatable statements that must have run
   * @param shortfall how it serves less than the source's, else empty
   */
  record Design(
      String definition,
      List<String> columns,
      boolean plain,
      boolean fallible,
      List<String> prerequisites,
      String shortfall) {}

  /** Empty if nothing like it can be built. */
  Optional<Design> design(Wish wish) throws SQLException;

  List<String> names(TableName table) throws SQLException;

  String create(TableName table, String name, String definition);

  String drop(TableName table, String name);

  /** Empty if the server may block writes while it builds an index. */
  default Optional<OnlineIndexes> online() {
    return Optional.empty();
  }
}
