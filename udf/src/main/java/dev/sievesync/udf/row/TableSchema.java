package dev.sievesync.udf.row;

import static java.util.stream.Collectors.joining;

import java.io.Serializable;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.apache.commons.lang3.StringUtils;

/**
 * A source table.
 *
 * @param columns every column, in the table's order
 * @param key the columns by which the log identifies a row; empty if there are none
 * @param uniqueColumns the columns of each unique index other than the primary key
 * @param identity changes when the table is replaced by another of the same name and shape. It
 *     starts with the {@link #objectId}, up to a slash
 * @param traces values that all change when DDL rewrites the rows without logging them; any one
 *     alone changes for harmless reasons too
 * @param indexes every index, the primary key too
 * @param stamps one for each column; none where the log has the DDL
 * @param partitions those of every level
 * @param descendants the tables whose rows its queries return beside its own. Rows of two of them
 *     may have the same key
 */
public record TableSchema(
    TableName name,
    List<Column> columns,
    List<String> key,
    List<List<String>> uniqueColumns,
    String identity,
    List<String> traces,
    List<Index> indexes,
    List<ColumnStamp> stamps,
    List<Partition> partitions,
    List<Descendant> descendants)
    implements Serializable {
  public TableSchema(
      TableName name,
      List<Column> columns,
      List<String> key,
      List<List<String>> uniqueColumns,
      String identity,
      List<String> traces,
      List<Index> indexes,
      List<ColumnStamp> stamps,
      List<Partition> partitions) {
    this(
        name,
        columns,
        key,
        uniqueColumns,
        identity,
        traces,
        indexes,
        stamps,
        partitions,
        List.of());
  }

  public TableSchema(
      TableName name,
      List<Column> columns,
      List<String> key,
      List<List<String>> uniqueColumns,
      String identity,
      List<String> traces) {
    this(name, columns, key, uniqueColumns, identity, traces, List.of(), List.of(), List.of());
  }

  public TableSchema withPartitions(List<Partition> others) {
    return new TableSchema(
        name, columns, key, uniqueColumns, identity, traces, indexes, stamps, others, descendants);
  }

  public TableSchema withTraces(List<String> others) {
    return new TableSchema(
        name,
        columns,
        key,
        uniqueColumns,
        identity,
        others,
        indexes,
        stamps,
        partitions,
        descendants);
  }

  /** The key, if the source keeps two rows from having the same one; else empty. */
  public List<String> uniqueKey() {
    return descendants.isEmpty() ? key : List.of();
  }

  public Optional<Column> column(String columnName) {
    return columns.stream().filter(column -> column.name().equals(columnName)).findFirst();
  }

  public List<String> columnNames() {
    return columns.stream().map(Column::name).toList();
  }

  /** The server's own name for the table, which a rename keeps; empty if it has none. */
  public String objectId() {
    return StringUtils.substringBefore(identity, '/');
  }

  /** Differs for two versions of a table whose rows are read or told apart differently. */
  public String shape() {
    return columns.stream()
            .map(
                column ->
                    String.join(
                        " ",
                        column.name(),
                        column.type().declaration(),
                        column.type().collation(),
                        column.type().labels().toString(),
                        column.type().definitions().toString(),
                        column.generation()))
            .collect(joining(", ", "", " key " + key + " " + identity))
        + descendants.stream().map(each -> ", inherited by " + each.shape()).collect(joining());
  }

  /** Whether the rows may have been rewritten since the table had the traces {@code earlier}. */
  public boolean isRewrittenSince(List<String> earlier) {
    return !traces.isEmpty()
        && IntStream.range(0, traces.size()).noneMatch(i -> traces.get(i).equals(earlier.get(i)));
  }
}
