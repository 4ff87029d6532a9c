package dev.sievesync.job.engine.mysql.binlog;

import static java.util.Objects.requireNonNullElse;

import dev.sievesync.job.engine.source.LogPosition;
import org.jspecify.annotations.Nullable;

/**
 * What a binlog position keeps beside its file and offset.
 *
 * @param created when the file was begun, in seconds; 0 until a reader has seen it
 * @param gtids the transactions before the position, as {@link Gtids#text}
 * @param begun the GTID of the transaction after it, if some of its rows may have been emitted
 * @param prepared where the earliest XA transaction starts whose rows still await its commit
 */
record BinlogContext(long created, String gtids, String begun, @Nullable GtidPosition prepared) {

  /** A position between two transactions, with the GTIDs before it. */
  record GtidPosition(String file, long offset, String gtids) {}

  static BinlogContext of(LogPosition position) {
    if (position.context().isEmpty()) {
      return new BinlogContext(0, new Gtids.Unknown().text(), "", null);
    }
    String[] parts = position.context().split(";", 6);
    return new BinlogContext(
        Long.parseLong(parts[0]),
        parts[1],
        parts[2],
        parts.length == 3 ? null : new GtidPosition(parts[5], Long.parseLong(parts[4]), parts[3]));
  }

  /** Where a reader has to start in order to go on from {@code position}. */
  static GtidPosition start(LogPosition position) {
    BinlogContext context = of(position);
    return requireNonNullElse(
        context.prepared, new GtidPosition(position.file(), position.offset(), context.gtids));
  }

  LogPosition at(String server, String file, long offset) {
    String xa =
        prepared == null ? "" : ";" + prepared.gtids + ";" + prepared.offset + ";" + prepared.file;
    return new LogPosition(server, file, offset, created + ";" + gtids + ";" + begun + xa);
  }
}
