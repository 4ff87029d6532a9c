package dev.sievesync.job.engine.postgres.wal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.sievesync.job.engine.postgres.PostgresCatalog;
import dev.sievesync.job.engine.postgres.UnreadableText;
import dev.sievesync.job.engine.source.LogEvent;
import dev.sievesync.job.engine.source.LogPosition;
import dev.sievesync.job.engine.source.LogReader;
import dev.sievesync.job.engine.source.LogScope;
import dev.sievesync.udf.row.Column;
import dev.sievesync.udf.row.Kind;
import dev.sievesync.udf.row.Row;
import io.debezium.connector.postgresql.PostgresConnectorConfig;
import io.debezium.connector.postgresql.UnchangedToastedReplicationMessageColumn;
import io.debezium.connector.postgresql.connection.MessageDecoder;
import io.debezium.connector.postgresql.connection.MessageDecoderContext;
import io.debezium.connector.postgresql.connection.PostgresConnection;
import io.debezium.connector.postgresql.connection.ReplicationMessage;
import io.debezium.connector.postgresql.connection.pgoutput.PgOutputMessageDecoder;
import java.nio.ByteBuffer;
import java.sql.SQLException;
import java.util.BitSet;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Turns the connector's decoded pgoutput messages into row changes. */
final class WalDecoder {
  // Offsets in a message: its type, then for a row its relation and the kind of its first tuple.
  private static final int RELATION_AT = 1;
  private static final int TUPLE_KIND_AT = 5;
  private static final int TRUNCATED_RELATIONS_AT = 6;

  private final MessageDecoder decoder;
  private final WalRelations relations;
  private final UnchangedValues unchanged;
  private final LogScope scope;
  private final LogReader.Listener listener;
  private final PendingChanges pending;
  private final LogPosition from;
  private boolean inTransaction;

  /** That of the change which is being decoded. */
  private @Nullable Relation current;

  /** Whether the transaction was read before the reader started. Only its relations matter. */
  private boolean replayed;

  /** The relation of the last message, if that was a Relation message; else 0. */
  private int described;

  private long transaction;
  private long commitMillis;

  WalDecoder(
      PostgresConnectorConfig config,
      PostgresConnection metadata,
      WalRelations relations,
      UnchangedValues unchanged,
      LogScope scope,
      LogPosition from,
      LogReader.Listener listener) {
    this.from = from;
    this.scope = scope;
    this.decoder =
        new PgOutputMessageDecoder(new MessageDecoderContext(config, relations), metadata);
    this.relations = relations;
    this.unchanged = unchanged;
    this.listener = listener;
    this.pending = new PendingChanges(unchanged.generated(), listener);
  }

  boolean inTransaction() {
    return inTransaction;
  }

  long commitMillis() {
    return commitMillis;
  }

  void decode(ByteBuffer buffer) throws SQLException, InterruptedException {
    int justDescribed = described;
    described = buffer.get(0) == 'R' ? buffer.getInt(RELATION_AT) : 0;
    if (replayed && "IUDT".indexOf(buffer.get(0)) >= 0) {
      return;
    }
    if ("IUD".indexOf(buffer.get(0)) < 0) {
      pending.flush();
    }
    switch (buffer.get(0)) {
      case 'R' -> relations.describe(buffer.position(RELATION_AT));
      case 'T' -> truncate(buffer.position(TRUNCATED_RELATIONS_AT));
      case 'I', 'U', 'D' -> decodeChange(buffer, justDescribed);
      default -> process(buffer);
    }
  }

  private void truncate(ByteBuffer oids) throws SQLException, InterruptedException {
    Map<Integer, Integer> truncated = new LinkedHashMap<>();
    while (oids.hasRemaining()) {
      relations
          .tableIndexes(oids.getInt())
          .forEach(table -> truncated.merge(table, 1, Integer::sum));
    }
    for (Map.Entry<Integer, Integer> each : truncated.entrySet()) {
      int table = each.getKey();
      if (PostgresCatalog.isPartitioned(scope.tables().get(table).schema())) {
        // Each partition has a new file, for which the next plan has its rows reloaded.
        continue;
      }
      if (each.getValue() > scope.tables().get(table).schema().descendants().size()) {
        scope.truncate(table);
      } else {
        // The destination does not know which of its rows came from which descendant.
        scope.abandon(table, "TRUNCATE emptied only some of the tables that hold its rows");
      }
    }
  }

  /** A partition is described just before its first change, which comes under its table's oid. */
  private void decodeChange(ByteBuffer buffer, int justDescribed)
      throws SQLException, InterruptedException {
    int oid = buffer.getInt(RELATION_AT);
    for (int table : relations.tableIndexes(oid)) {
      if (scope.follows(table)) {
        decodeChange(buffer.position(0), oid, table, justDescribed);
      }
    }
  }

  private void decodeChange(ByteBuffer buffer, int oid, int table, int justDescribed)
      throws SQLException, InterruptedException {
    try {
      // The message can look the same after DDL, as when a column is dropped and added again.
      if (relations.isNewlyDescribed(oid, table)) {
        unchanged.requireUnaltered(
            scope.tables().get(table).schema(), Integer.toUnsignedLong(oid), transaction);
      }
      Relation relation = relations.relation(oid, table, scope);
      if (justDescribed != 0
          && justDescribed != oid
          && !new PartitionCheck(scope, table, unchanged)
              .admits(Integer.toUnsignedString(justDescribed), transaction)) {
        return;
      }
      if (relation.mismatch().isEmpty()) {
        current = relation;
        process(buffer);
      } else {
        scope.abandon(table, relation.mismatch());
      }
    } catch (ColumnCheck.AlteredException e) {
      scope.halt(table);
    }
  }

  private void process(ByteBuffer buffer) throws SQLException, InterruptedException {
    decoder.processMessage(buffer, message -> accept(message, buffer), relations.getTypeRegistry());
  }

  private void accept(ReplicationMessage message, ByteBuffer buffer)
      throws SQLException, InterruptedException {
    switch (message.getOperation()) {
      case BEGIN -> {
        inTransaction = true;
        LogPosition commit = Slot.at(WalCommit.announcedBy(buffer).orElseThrow().lsn());
        scope.enter(commit);
        replayed = commit.compareTo(from) < 0;
        transaction = message.getTransactionId().orElseThrow();
        if (!replayed) {
          listener.accept(new LogEvent.Begin(transaction));
        }
        commitMillis = message.getCommitTime().toEpochMilli();
      }
      case COMMIT -> inTransaction = false;
      case INSERT, UPDATE, DELETE -> {
        Relation relation = requireNonNull(current);
        try {
          LogEvent.RowChange change = scope.withoutReloaded(change(relation, message, buffer));
          if (change.before() == null && change.after() == null) {
            pending.flush();
            listener.accept(change);
          } else if (relation.knowsLabelsOf(change.after())) {
            pending.add(relation, change);
          } else if (unchanged.hasOtherTypes(relation.table().schema())) {
            scope.halt(relation.tableIndex());
          } else {
            scope.abandon(relation.tableIndex(), "an enum that it uses was altered at the source");
          }
        } catch (SQLException e) {
          if (!UnreadableText.isCauseOf(e)) {
            throw e;
          }
          // The copy passes over the row if it is filtered out or mended, and else names it.
          scope.abandon(relation.tableIndex(), "a change to it has text that is not UTF-8");
        }
      }
      default -> throw new IllegalStateException("Unexpected message " + message.getOperation());
    }
  }

  private LogEvent.RowChange change(
      Relation relation, ReplicationMessage message, ByteBuffer buffer)
      throws SQLException, InterruptedException {
    BitSet absent = new BitSet();
    List<ReplicationMessage.Column> oldTuple = message.getOldTupleList();
    Row before =
        oldTuple == null
            ? null
            : new Row(cells(relation, relation.oldColumns(), oldTuple, absent, buffer));
    List<String> names =
        relation.unsure().isEmpty() ? List.of() : relation.table().schema().columnNames();
    relation.unsure().stream()
        .filter(column -> relation.table().neededWhenOld().contains(names.get(column)))
        .forEach(absent::set);
    boolean beforeKnown = buffer.get(TUPLE_KIND_AT) == 'O' && absent.isEmpty();

    if (message.getOperation() == ReplicationMessage.Operation.DELETE) {
      return new LogEvent.RowChange(relation.tableIndex(), before, beforeKnown, null);
    }
    absent.clear();
    byte[][] cells = cells(relation, relation.columns(), message.getNewTupleList(), absent, buffer);
    // An update leaves out a large value that it did not touch, which is then never NULL.
    if (!absent.isEmpty() && oldTuple != null) {
      byte[][] old = cells(relation, relation.columns(), oldTuple, new BitSet(), buffer);
      for (int i = absent.nextSetBit(0); i >= 0; i = absent.nextSetBit(i + 1)) {
        if (old[i] != null) {
          cells[i] = old[i];
          absent.clear(i);
        }
      }
    }
    relation.unsure().forEach(absent::set);
    boolean stillThere = absent.isEmpty() || unchanged.fill(relation, cells, absent, transaction);

    Row after = new Row(cells);
    if (before == null
        && (!stillThere || message.getOperation() == ReplicationMessage.Operation.UPDATE)) {
      // No old tuple means that the key did not change.
      before = after;
    }
    // If the row has gone since, a later change says where to; until then it is left out.
    return new LogEvent.RowChange(
        relation.tableIndex(), before, beforeKnown, stillThere ? after : null);
  }

  private static byte[][] cells(
      Relation relation,
      List<Integer> indexes,
      List<ReplicationMessage.Column> tuple,
      BitSet absent,
      ByteBuffer message)
      throws SQLException {
    List<Column> columns = relation.table().schema().columns();
    byte[][] cells =
        relation.version().isPresent() ? relation.fills().cells() : new byte[columns.size()][];
    for (int i = 0; i < tuple.size(); i++) {
      int index = indexes.get(i);
      ReplicationMessage.Column value = tuple.get(i);
      if (index >= 0 && value instanceof UnchangedToastedReplicationMessageColumn) {
        absent.set(index);
      } else if (index >= 0 && value.getValue(null, true) instanceof String text) {
        UnreadableText.requireIntact(text, message);
        cells[index] = cell(columns.get(index), text);
      }
    }
    return cells;
  }

  /** A value as the server prints it, in the text form of a row. */
  static byte[] cell(Column column, String text) {
    return column.type().kind() == Kind.BINARY
        ? HexFormat.of().parseHex(text, "\\x".length(), text.length())
        : text.getBytes(UTF_8);
  }
}
