package dev.sievesync.job.engine.postgres.wal;

import dev.sievesync.job.engine.source.LogEvent;
import dev.sievesync.udf.row.Row;
import dev.sievesync.udf.row.RowBuilder;
import java.nio.ByteBuffer;
import java.sql.SQLException;
import java.util.BitSet;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Packs the rows of Insert, Update and Delete messages straight from their bytes. The connector's
 * decoder makes a String and several more objects of each value.
 */
final class WalRows {
  /** Before it are the message's type and its relation. */
  private static final int FIRST_TUPLE_AT = 5;

  // What a tuple's first byte says of it. An old row with only its key has a K.
  private static final byte NEW_ROW = 'N';
  private static final byte WHOLE_OLD_ROW = 'O';

  private final UnchangedValues unchanged;
  private final PartitionCheck partitions;
  private final WalTuple oldTuple = new WalTuple();
  private final WalTuple newTuple = new WalTuple();
  private final Utf8Check utf8 = new Utf8Check();
  private final RowBuilder builder = new RowBuilder();

  /** The columns for which the row that was packed last lacks a value. */
  private final BitSet absent = new BitSet();

  WalRows(UnchangedValues unchanged, PartitionCheck partitions) {
    this.partitions = partitions;
    this.unchanged = unchanged;
  }

  LogEvent.RowChange change(Relation relation, ByteBuffer message)
      throws SQLException, InterruptedException {
    byte first = message.position(FIRST_TUPLE_AT).get();
    Row before = null;
    boolean beforeKnown = false;
    if (first == NEW_ROW) {
      oldTuple.clear();
    } else {
      oldTuple.read(message);
      before = withoutAbsent(pack(relation, relation.tupleIndexes().ofOldRow, oldTuple, message));
      beforeKnown = first == WHOLE_OLD_ROW && absent.isEmpty() && !isUnsureOfOldRow(relation);
      if (message.get(0) == 'D') {
        return new LogEvent.RowChange(relation.tableIndex(), before, beforeKnown, null);
      }
      message.get();
    }
    newTuple.read(message);
    Row after = pack(relation, relation.tupleIndexes().ofNewRow, newTuple, message);
    boolean stillThere = true;
    boolean mayBeStray = partitions.mayBeStray(relation.tableIndex(), after);
    if (!absent.isEmpty() && before == null && !mayBeStray && mayStayPartial(relation)) {
      // The writer may have to fetch the values after all, and must then see this version.
      unchanged.awaitVisible();
    } else if (!absent.isEmpty() || !relation.unsure().isEmpty() || mayBeStray) {
      byte[][] cells = withoutAbsent(after).cells();
      relation.unsure().forEach(absent::set);
      stillThere = unchanged.fill(relation, cells, absent);
      after = new Row(cells);
    }
    if (before == null && (!stillThere || message.get(0) == 'U')) {
      // No old tuple means that the key did not change.
      before = after;
    }
    // If the row has gone since, a later change says where to; until then it is left out.
    return new LogEvent.RowChange(
        relation.tableIndex(), before, beforeKnown, stillThere ? after : null);
  }

  private Row pack(Relation relation, int[] places, WalTuple tuple, ByteBuffer message)
      throws SQLException {
    absent.clear();
    builder.start(places.length);
    for (int column = 0; column < places.length; column++) {
      int place = places[column];
      if (place < 0) {
        builder.add(relation.fills(), column);
        continue;
      }
      // The old row may have the value that the new one leaves out.
      WalTuple holder = tuple.isUntouched(place) && oldTuple.hasValue(place) ? oldTuple : tuple;
      if (holder.isUntouched(place)) {
        absent.set(column);
        builder.addUntouched();
      } else if (!holder.hasValue(place)) {
        builder.addNull();
      } else if (relation.tupleIndexes().binary[column]) {
        holder.addBinary(message, place, builder);
      } else {
        holder.addText(message, place, builder);
      }
    }
    Row row = builder.build();
    utf8.require(row, relation.tupleIndexes().binary);
    return row;
  }

  /** For an update that keeps its key. */
  private boolean mayStayPartial(Relation relation) {
    return relation.unsure().isEmpty() && !absent.intersects(relation.tupleIndexes().required);
  }

  /** The row that was packed last, with NULL where it lacks a value. */
  private Row withoutAbsent(Row row) {
    return absent.isEmpty()
        ? row
        : row.project(IntStream.range(0, row.width()).map(i -> absent.get(i) ? -1 : i).toArray());
  }

  private static boolean isUnsureOfOldRow(Relation relation) {
    if (relation.unsure().isEmpty()) {
      return false;
    }
    List<String> names = relation.table().schema().columnNames();
    return relation.unsure().stream()
        .anyMatch(column -> relation.table().neededWhenOld().contains(names.get(column)));
  }
}
