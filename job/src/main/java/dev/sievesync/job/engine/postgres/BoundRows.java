package dev.sievesync.job.engine.postgres;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sievesync.udf.row.Column;
import dev.sievesync.udf.row.ColumnType;
import dev.sievesync.udf.row.Kind;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Rows that a query takes as arrays of text, and sees as a table with their columns' types. */
public record BoundRows(List<Column> columns) {
  public interface Cells {
    byte @Nullable [] at(int row, int column);
  }

  /**
   * A FROM item whose {@code sievesync_row} numbers the rows from 0. Outside the subquery a
   * collation is implicit, as a column's is. OFFSET 0 keeps it whole.
   */
  public String table() {
    StringBuilder typed = new StringBuilder();
    StringBuilder names = new StringBuilder();
    for (int i = 0; i < columns.size(); i++) {
      ColumnType type = columns.get(i).type();
      typed.append(
          ", c%d::%s%s AS %s"
              .formatted(
                  i,
                  type.declaration(),
                  type.collation().isEmpty() ? "" : " COLLATE " + type.collation(),
                  PostgresDatabase.quoted(columns.get(i).name())));
      names.append(", c").append(i);
    }
    return "(SELECT sievesync_row%s FROM unnest(?::int[]%s) bound(sievesync_row%s) OFFSET 0) typed"
        .formatted(typed, ", ?::text[]".repeat(columns.size()), names);
  }

  public Object[] parameters(int rows, Cells cells) {
    Object[] arrays = new Object[columns.size() + 1];
    arrays[0] = IntStream.range(0, rows).toArray();
    for (int i = 0; i < columns.size(); i++) {
      boolean binary = columns.get(i).type().kind() == Kind.BINARY;
      String[] values = new String[rows];
      for (int row = 0; row < rows; row++) {
        byte[] value = cells.at(row, i);
        if (value != null) {
          values[row] = binary ? "\\x" + HexFormat.of().formatHex(value) : new String(value, UTF_8);
        }
      }
      arrays[i + 1] = values;
    }
    return arrays;
  }
}
