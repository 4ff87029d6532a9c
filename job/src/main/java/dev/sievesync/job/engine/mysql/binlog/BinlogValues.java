package dev.sievesync.job.engine.mysql.binlog;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import com.github.shyiko.mysql.binlog.event.TableMapEventData;
import dev.sievesync.job.engine.mysql.MySqlLabels;
import dev.sievesync.job.engine.mysql.MySqlRowSelect;
import dev.sievesync.job.engine.mysql.MySqlText;
import dev.sievesync.job.engine.source.ColumnOrigin;
import dev.sievesync.job.engine.source.LoggedTable;
import dev.sievesync.job.engine.source.TableVersion;
import dev.sievesync.udf.problem.CannotContinueException;
import dev.sievesync.udf.row.Column;
import dev.sievesync.udf.row.ColumnType;
import dev.sievesync.udf.row.Kind;
import dev.sievesync.udf.row.Row;
import dev.sievesync.udf.row.TypedJson;
import java.io.IOException;
import java.io.Serializable;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Encodes one table's logged values in the text form that {@link MySqlRowSelect} selects. */
final class BinlogValues {
  /** The binlog's numbers for TIMESTAMP, TIME and DATETIME as MySQL 5.5 stored them. */
  private static final Set<Byte> OLD_TEMPORALS = Set.of((byte) 7, (byte) 11, (byte) 12);

  private static final BitSet NONE = new BitSet();

  private interface Encoder {
    byte[] encode(Serializable cell) throws IOException, SQLException;
  }

  private final LoggedTable table;
  private final int[] needed;

  /** One for each needed column. */
  private final ColumnOrigin[] origins;

  private final byte[][] fills;
  private final BitSet unreadWhenOld = new BitSet();
  private final Encoder[] encoders;
  private @Nullable BinlogCells cells;

  /** {@code version} is the form of the logged rows, unless that is the table's present one. */
  BinlogValues(LoggedTable table, Optional<TableVersion> version, BinlogCharsets charsets) {
    this.table = table;
    List<Column> columns = table.schema().columns();
    needed =
        IntStream.range(0, columns.size())
            .filter(i -> table.needed().contains(columns.get(i).name()))
            .toArray();
    for (int i = 0; i < needed.length; i++) {
      unreadWhenOld.set(i, !table.neededWhenOld().contains(columns.get(needed[i]).name()));
    }
    origins = new ColumnOrigin[needed.length];
    fills = new byte[needed.length][];
    encoders = new Encoder[needed.length];
    for (int i = 0; i < needed.length; i++) {
      Column column = columns.get(needed[i]);
      origins[i] =
          version.isPresent()
              ? version.get().origins().get(needed[i])
              : ColumnOrigin.kept(needed[i]);
      origins[i].writeFill(fills, i);
      ColumnType type = requireNonNullElse(origins[i].type(), column.type());
      encoders[i] =
          type.kind() == Kind.JSON && table.filtered().contains(column.name())
              ? BinlogValues::typedJson
              : expanding(type, encoder(type, charsets));
    }
  }

  /** Why a column of this type keeps its table's rows from being read, with the remedy. */
  static Optional<String> obstacle(ColumnType type, boolean isNeeded) {

    if (type.declaration().matches(".*/\\* (mariadb-5.3|5.5 binary format) \\*/.*")) {
      return Optional.of(
          "is stored in an old format. Rebuild the table with ALTER TABLE ... FORCE.");
    }
    if (isNeeded
        && type.charset().matches("utf(8mb4|16|16le|32)")
        && type.labels().stream().anyMatch(label -> label.contains("?"))) {
      return Optional.of(
          "has a label with ?, which is also how the catalog shows an emoji. Exclude the column, or"
              + " make it VARCHAR.");
    }
    if (isNeeded && type.kind() == Kind.OTHER && !type.name().startsWith("inet")) {
      return Optional.of(
          "has the type "
              + type.name()
              + ", which the binlog reader cannot decode. List it under ColumnExcludes.");
    }
    return Optional.empty();
  }

  void use(TableMapEventData layout) {
    for (byte type : layout.getColumnTypes()) {
      if (OLD_TEMPORALS.contains(type)) {
        throw new CannotContinueException(
            table.schema().name()
                + ": the table stores times in an old format. Rebuild it with ALTER TABLE ..."
                + " FORCE, run `sievesync drop`, then run the job with `existing: replace`.");
      }
    }
    cells = new BinlogCells(layout);
  }

  /** The decoder for the layout that was last given to {@link #use}. */
  BinlogCells cells() {
    return requireNonNull(cells);
  }

  Row oldRow(Serializable[] decoded) throws IOException, SQLException {
    return encode(decoded, unreadWhenOld);
  }

  Row newRow(Serializable[] decoded) throws IOException, SQLException {
    return encode(decoded, NONE);
  }

  private Row encode(Serializable[] decoded, BitSet unread) throws IOException, SQLException {
    byte[][] row = new byte[table.schema().columns().size()][];
    for (int i = 0; i < needed.length; i++) {
      if (unread.get(i)) {
        continue;
      }
      Serializable cell = origins[i].wasAdded() ? null : decoded[origins[i].index()];
      row[needed[i]] = cell == null ? fills[i] : encoders[i].encode(cell);
    }
    return new Row(row);
  }

  private static Encoder expanding(ColumnType type, Encoder plain) {
    return CompressedColumns.isCompressed(type)
        ? cell -> plain.encode(CompressedColumns.expand((byte[]) cell))
        : plain;
  }

  private static Encoder encoder(ColumnType type, BinlogCharsets charsets) {
    int size = (int) type.size();
    List<String> labels = type.labels();
    List<byte[]> stored = MySqlLabels.stored(type);
    if (!stored.isEmpty()) {
      return cell ->
          charsets.encode(
              type, MySqlLabels.valueOf(type.kind(), stored, ((Number) cell).longValue()));
    }
    return switch (type.kind()) {
      case INTEGER -> {
        long mask = -1L >>> (Long.SIZE - size);
        yield type.unsigned()
            ? cell -> utf8(Long.toUnsignedString(((Number) cell).longValue() & mask))
            : cell -> utf8(cell.toString());
      }
      case DECIMAL -> cell -> utf8(((BigDecimal) cell).setScale(type.scale()).toPlainString());
      case FLOAT, DOUBLE -> cell -> MySqlText.ofDouble(((Number) cell).doubleValue());
      case TEXT -> cell -> charsets.encode(type, (byte[]) cell);
      // Number 0 is what a lenient session stores for a label that the column lacks.
      case ENUM -> cell -> utf8((int) cell == 0 ? "" : labels.get((int) cell - 1));
      case SET ->
          cell ->
              utf8(
                  BitSet.valueOf(new long[] {(long) cell}).stream()
                      .mapToObj(labels::get)
                      .collect(joining(",")));
      // The log drops the zeros that end a fixed-length value.
      case BINARY ->
          type.name().equals("binary")
              ? cell -> Arrays.copyOf((byte[]) cell, size)
              : cell -> (byte[]) cell;
      case BITS -> cell -> bits((BitSet) cell, size);
      case UUID -> cell -> uuid(Arrays.copyOf((byte[]) cell, 16));
      case JSON -> cell -> BinlogCells.json(cell).text();
      case OTHER -> cell -> charsets.address(type.name(), (byte[]) cell);
      case BOOLEAN, DATE, TIME, DURATION, DATETIME, INSTANT -> cell -> (byte[]) cell;
    };
  }

  private static byte[] typedJson(Serializable cell) throws IOException {
    JsonValue document = BinlogCells.json(cell);
    return TypedJson.encode(JsonReplacements.keepingTypes(document), document.text());
  }

  private static byte[] bits(BitSet set, int size) {
    byte[] text = new byte[size];
    for (int i = 0; i < size; i++) {
      text[i] = (byte) (set.get(size - 1 - i) ? '1' : '0');
    }
    return text;
  }

  private static byte[] uuid(byte[] bytes) {
    ByteBuffer halves = ByteBuffer.wrap(bytes);
    return utf8(new UUID(halves.getLong(), halves.getLong()).toString());
  }

  private static byte[] utf8(String text) {
    return text.getBytes(UTF_8);
  }
}
