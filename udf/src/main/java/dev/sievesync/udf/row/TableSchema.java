package dev.sievesync.udf.row;

import static java.util.stream.Collectors.joining;

import java.io.Serializable;
import java.util.List;
import java.util.Optional;

/**
 * A source table.
 *
 * @param columns every column, in the table's order
 * @param key the columns by which the log identifies a row; empty if there are none
 * @param identity changes when the table is replaced by another of the same name and shape
 */
public record TableSchema(TableName name, List<Column> columns, List<String> key, String identity)
    implements Serializable {

  public Optional<Column> column(String columnName) {
    return columns.stream().filter(column -> column.name().equals(columnName)).findFirst();
  }

  public List<String> columnNames() {
    return columns.stream().map(Column::name).toList();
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
                    column.type().labels().toString()))
        .collect(joining(", ", "", " key " + key + " " + identity));
  }
}
