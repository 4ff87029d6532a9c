package dev.sievesync.job.engine.postgres.wal;

import static java.util.stream.Collectors.joining;

import dev.sievesync.job.engine.jdbc.Failures;
import dev.sievesync.job.engine.jdbc.Sql;
import dev.sievesync.job.engine.postgres.BoundRows;
import dev.sievesync.job.engine.postgres.PostgresSource;
import dev.sievesync.job.engine.postgres.SqlText;
import dev.sievesync.job.engine.source.LoggedTable;
import dev.sievesync.udf.function.FilterFailure;
import dev.sievesync.udf.row.Column;
import dev.sievesync.udf.row.Row;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Has the source compute the generated columns that the stream leaves out: the virtual ones, and
 * before version 18 the stored ones too. Their expressions are immutable, so the logged values give
 * what the row had then, whatever has become of it since.
 */
final class GeneratedValues implements AutoCloseable {
  private final PostgresSource source;
  private @Nullable Connection connection;

  GeneratedValues(PostgresSource source) {
    this.source = source;
  }

  /** The generated columns that the job needs. */
  static List<Column> outputs(LoggedTable table) {
    return table.schema().columns().stream()
        .filter(column -> !column.generation().isEmpty() && table.needed().contains(column.name()))
        .toList();
  }

  /** The columns that {@code generated} are computed from. */
  static List<Column> inputs(LoggedTable table, List<Column> generated) {
    Set<String> read =
        generated.stream()
            .filter(column -> !column.generation().isEmpty())
            .flatMap(column -> SqlText.columns(column.generation()).stream())
            .collect(Collectors.toSet());
    return table.schema().columns().stream()
        .filter(column -> column.generation().isEmpty() && read.contains(column.name()))
        .toList();
  }

  /** Whether any is part of a key, whose old value can only be computed from a whole old row. */
  static boolean identifyRows(LoggedTable table, List<Column> generated) {
    return generated.stream()
        .map(Column::name)
        .anyMatch(
            name -> table.identifying().contains(name) || table.schema().key().contains(name));
  }

  /** Fills in the {@code outputs} of whole rows, in one round trip. */
  void fill(LoggedTable table, List<Column> outputs, List<byte[][]> rows) throws SQLException {
    if (connection == null) {
      connection = source.connect();
    }
    List<String> names = table.schema().columnNames();
    List<Column> inputs = inputs(table, outputs);
    BoundRows bound = new BoundRows(inputs);
    int[] indexes = inputs.stream().mapToInt(input -> names.indexOf(input.name())).toArray();
    List<Row> computed;
    try {
      computed =
          Sql.list(
              connection,
              query(bound, outputs),
              row -> source.rowSelect().readRow(row, outputs),
              bound.parameters(rows.size(), (row, column) -> rows.get(row)[indexes[column]]));
    } catch (SQLException e) {
      throw Failures.about(
          table.schema().name() + ": the source cannot compute its generated columns",
          FilterFailure.ofGenerated(outputs, e));
    }
    for (int i = 0; i < outputs.size(); i++) {
      int index = names.indexOf(outputs.get(i).name());
      for (int row = 0; row < rows.size(); row++) {
        byte[] value = computed.get(row).bytes(i);
        if (value != null) {
          rows.get(row)[index] = value;
        }
      }
    }
  }

  private String query(BoundRows bound, List<Column> outputs) {
    String computed =
        outputs.stream()
            .map(
                column ->
                    "(%s)::%s AS %s"
                        .formatted(
                            SqlText.forPreparing(column.generation()),
                            column.type().declaration(),
                            source.quote(column.name())))
            .collect(joining(", "));
    return "SELECT %s FROM (SELECT sievesync_row, %s FROM %s) computed ORDER BY sievesync_row"
        .formatted(source.rowSelect().selectList(outputs), computed, bound.table());
  }

  @Override
  public void close() throws SQLException {
    if (connection != null) {
      connection.close();
    }
  }
}
