package dev.sievesync.job.engine.source;

import dev.sievesync.udf.row.ColumnType;
import dev.sievesync.udf.row.Widening;
import java.io.Serializable;
import java.util.HexFormat;
import org.jspecify.annotations.Nullable;

/**
 * Where a column's values are in the rows of an earlier {@link TableVersion}. It is stored as JSON
 * under these names.
 *
 * @param index the column's place in those rows; -1 if it was added since
 * @param type the type that it had; null if that is its present one
 * @param steady whether it is sure to have had its present name all along
 * @param fill what those rows got for a column that was added, in hexadecimal; null for NULL
 * @param doubt why its values cannot be told from those rows; else empty
 */
public record ColumnOrigin(
    int index, @Nullable ColumnType type, boolean steady, @Nullable String fill, String doubt)
    implements Serializable {

  public static ColumnOrigin kept(int index) {
    return new ColumnOrigin(index, null, true, null, "");
  }

  /** {@code fill} is in the text form of a row. */
  public static ColumnOrigin added(byte @Nullable [] fill) {
    return new ColumnOrigin(
        -1, null, true, fill == null ? null : HexFormat.of().formatHex(fill), "");
  }

  public ColumnOrigin renamed() {
    return new ColumnOrigin(index, type, false, fill, doubt);
  }

  /** For a column whose type has changed from {@code from} to {@code to}. */
  public ColumnOrigin retyped(String name, ColumnType from, ColumnType to) {
    return Widening.keepsValues(from, to)
        ? new ColumnOrigin(index, from, steady, fill, doubt)
        : doubted("the new type of \"" + name + "\" may have changed its values");
  }

  /** The first cause stays. */
  public ColumnOrigin doubted(String cause) {
    return new ColumnOrigin(index, type, steady, fill, doubt.isEmpty() ? cause : doubt);
  }

  /** For a column that must not reach the destination, not even in the ledger. */
  ColumnOrigin withoutValues() {
    return type == null && fill == null
        ? this
        : new ColumnOrigin(index, null, steady, null, doubt)
            .doubted("a column that was altered while the job left it out is needed now");
  }

  public boolean wasAdded() {
    return index < 0;
  }

  /** Gives an empty cell of a row the fill. */
  public void writeFill(byte[][] cells, int cell) {
    if (fill != null) {
      cells[cell] = HexFormat.of().parseHex(fill);
    }
  }

  /** This step, followed by {@code later}. */
  ColumnOrigin then(ColumnOrigin later) {
    return new ColumnOrigin(
            index, type == null ? later.type : type, steady && later.steady, fill, doubt)
        .doubted(later.doubt);
  }
}
