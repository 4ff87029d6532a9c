package dev.sievesync.udf.row;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import java.util.Arrays;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The values of one row. Each is UTF-8 text in the spelling that its {@link Kind} states, so a
 * value passes from one server to the other without being parsed, rounded or moved to a zone.
 *
 * <p>A row owns its arrays, and nobody changes them.
 */
public final class Row {
  private static final int OBJECT_OVERHEAD = 24;

  // The annotation's place would say "an array of nullable arrays"; NullAway cannot follow that
  // through an array of arrays, so the accessors carry it.
  private final byte[][] cells;

  /** Takes over {@code cells}, in which null stands for NULL. */
  public Row(byte[][] cells) {
    this.cells = cells;
  }

  public static Row ofText(@Nullable String... values) {
    byte[][] cells = new byte[values.length][];
    for (int i = 0; i < cells.length; i++) {
      String value = values[i];
      if (value != null) {
        cells[i] = value.getBytes(UTF_8);
      }
    }
    return new Row(cells);
  }

  public int width() {
    return cells.length;
  }

  public byte @Nullable [] bytes(int column) {
    return cells[column];
  }

  public @Nullable String text(int column) {
    byte[] cell = cells[column];
    return cell == null ? null : new String(cell, UTF_8);
  }

  /** The given columns, in that order; a negative one gives NULL. */
  public Row project(int[] columns) {
    byte[][] chosen = new byte[columns.length][];
    for (int i = 0; i < columns.length; i++) {
      if (columns[i] >= 0) {
        chosen[i] = cells[columns[i]];
      }
    }
    return new Row(chosen);
  }

  /** This row with one more cell. */
  public Row with(byte[] cell) {
    byte[][] wider = Arrays.copyOf(cells, cells.length + 1);
    wider[cells.length] = cell;
    return new Row(wider);
  }

  /** About how much heap this row takes. */
  public long heapBytes() {
    long total = 2L * OBJECT_OVERHEAD;
    for (byte[] cell : cells) {
      total += cell == null ? Integer.BYTES : OBJECT_OVERHEAD + cell.length;
    }
    return total;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Row row && Arrays.deepEquals(cells, row.cells);
  }

  @Override
  public int hashCode() {
    return Arrays.deepHashCode(cells);
  }

  @Override
  public String toString() {
    return IntStream.range(0, width())
        .mapToObj(i -> requireNonNullElse(text(i), "NULL"))
        .collect(joining(", ", "(", ")"));
  }
}
