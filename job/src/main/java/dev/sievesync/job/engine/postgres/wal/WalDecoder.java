package dev.sievesync.job.engine.postgres.wal;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sievesync.job.engine.postgres.PostgresIdentity;
import dev.sievesync.job.engine.postgres.UnreadableText;
import dev.sievesync.job.engine.source.LogEvent;
import dev.sievesync.job.engine.source.LogPosition;
import dev.sievesync.job.engine.source.LogReader;
import dev.sievesync.job.engine.source.LogScope;
import dev.sievesync.udf.row.Column;
import dev.sievesync.udf.row.Kind;
import java.nio.ByteBuffer;
import java.sql.SQLException;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.Map;

/** Turns pgoutput's messages into row changes. */
final class WalDecoder {
  // Offsets in a message, whose first byte is its type.
  private static final int RELATION_AT = 1;
  private static final int TRANSACTION_AT = 17;
  private static final int TRUNCATED_RELATIONS_AT = 6;

  private final WalRows rows;
  private final WalRelations relations;
  private final UnchangedValues unchanged;
  private final PartitionCheck partitions;
  private final LogScope scope;
  private final LogReader.Listener listener;
  private final PendingChanges pending;
  private final LogPosition from;
  private boolean inTransaction;

  /** Whether the transaction was read before the reader started. Only its relations matter. */
  private boolean replayed;

  /** The relation of the last message, if that was a Relation message; else 0. */
  private int described;

  private long transaction;
  private long commitMillis;

  WalDecoder(
      UnchangedValues unchanged, LogScope scope, LogPosition from, LogReader.Listener listener) {
    this.from = from;
    this.scope = scope;
    this.partitions = new PartitionCheck(scope, unchanged);
    this.rows = new WalRows(unchanged, partitions);
    this.relations = new WalRelations(scope.tables());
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

  /** Whether the transaction that is about to begin has to be read from a new stream. */
  boolean needsNewStream(WalCommit next) {
    scope.enter(Slot.at(next.lsn()));
    return partitions.needsNewStream();
  }

  void decode(ByteBuffer buffer) throws SQLException, InterruptedException {
    int justDescribed = described;
    byte type = buffer.get(0);
    described = type == 'R' ? buffer.getInt(RELATION_AT) : 0;
    if (type == 'I' || type == 'U' || type == 'D') {
      decodeChange(buffer, justDescribed);
      return;
    }
    pending.flush();
    switch (type) {
      case 'B' -> begin(buffer);
      case 'C' -> inTransaction = false;
      case 'R' -> {
        partitions.described(described);
        relations.describe(buffer.position(RELATION_AT));
      }
      case 'T' -> {
        if (!replayed) {
          truncate(buffer.position(TRUNCATED_RELATIONS_AT));
        }
      }
      // A transaction's origin and a type's name say nothing about a row.
      case 'O', 'Y' -> {}
      default -> throw new IllegalStateException("pgoutput sent a message of type " + (char) type);
    }
  }

  private void begin(ByteBuffer buffer) throws InterruptedException {
    WalCommit commit = WalCommit.announcedBy(buffer);
    LogPosition position = Slot.at(commit.lsn());
    inTransaction = true;
    replayed = position.compareTo(from) < 0;
    transaction = Integer.toUnsignedLong(buffer.getInt(TRANSACTION_AT));
    commitMillis = commit.epochMillis();
    scope.enter(position);
    unchanged.enter(commit.lsn(), transaction);
    if (!replayed) {
      listener.accept(new LogEvent.Begin(transaction));
    }
  }

  private void truncate(ByteBuffer oids) throws SQLException, InterruptedException {
    Map<Integer, Integer> truncated = new LinkedHashMap<>();
    while (oids.hasRemaining()) {
      for (WalRelations.Sent sent : relations.sentAs(oids.getInt())) {
        truncated.merge(sent.table, 1, Integer::sum);
      }
    }
    for (Map.Entry<Integer, Integer> each : truncated.entrySet()) {
      int table = each.getKey();
      if (PostgresIdentity.isPartitioned(scope.tables().get(table).schema())) {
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
    for (WalRelations.Sent sent : relations.sentAs(oid)) {
      if (!replayed && scope.follows(sent.table)) {
        decodeChange(buffer, sent, justDescribed);
      } else if (justDescribed != 0 && justDescribed != oid) {
        partitions.passedOver(sent.table, justDescribed);
      }
    }
  }

  private void decodeChange(ByteBuffer buffer, WalRelations.Sent sent, int justDescribed)
      throws SQLException, InterruptedException {
    int oid = buffer.getInt(RELATION_AT);
    int table = sent.table;
    try {
      // The message can look the same after DDL, as when a column is dropped and added again.
      if (sent.isNewlyDescribed()) {
        unchanged.requireUnaltered(scope.tables().get(table).schema(), Integer.toUnsignedLong(oid));
      }
      Relation relation = sent.relation(scope);
      if (justDescribed != 0
          && justDescribed != oid
          && !partitions.admits(table, justDescribed, transaction)) {
        return;
      }
      if (relation.mismatch().isEmpty()) {
        accept(relation, buffer);
      } else {
        scope.abandon(table, relation.mismatch());
      }
    } catch (ColumnCheck.AlteredException e) {
      scope.halt(table);
    }
  }

  private void accept(Relation relation, ByteBuffer buffer)
      throws SQLException, InterruptedException {
    try {
      LogEvent.RowChange change = scope.withoutReloaded(rows.change(relation, buffer));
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

  /** A value as the server prints it, in the text form of a row. */
  static byte[] cell(Column column, String text) {
    return column.type().kind() == Kind.BINARY
        ? HexFormat.of().parseHex(text, "\\x".length(), text.length())
        : text.getBytes(UTF_8);
  }
}
