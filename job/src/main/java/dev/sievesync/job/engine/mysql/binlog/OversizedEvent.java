package dev.sievesync.job.engine.mysql.binlog;

import com.github.shyiko.mysql.binlog.event.Event;
import dev.sievesync.job.engine.jdbc.Failures;
import dev.sievesync.job.engine.mysql.LargeValues;
import dev.sievesync.job.engine.mysql.MySqlSource;
import dev.sievesync.job.engine.mysql.binlog.BinlogListing.Entry;
import dev.sievesync.job.engine.mysql.binlog.statements.QueryEvent;
import dev.sievesync.udf.row.TableName;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.OptionalLong;
import java.util.function.Predicate;
import org.apache.flink.util.ExceptionUtils;

/**
 * Lists an event that SHOW BINLOG EVENTS fails at, as it is larger than max_allowed_packet. An
 * update of a large row logs one, and so does a large compressed transaction. A replica is sent
 * such an event all the same, so it is read as a replica reads it.
 */
final class OversizedEvent {
  private final long offset;
  private final Predicate<Entry> visitor;
  private OptionalLong next = OptionalLong.empty();

  private OversizedEvent(long offset, Predicate<Entry> visitor) {
    this.offset = offset;
    this.visitor = visitor;
  }

  /**
   * Returns where the listing goes on, which is past every file's end if the visitor stops it.
   * Empty if the event is not too large for {@code session}, whose listing then failed for another
   * cause.
   */
  static OptionalLong visit(
      MySqlSource source, Connection session, String file, long offset, Predicate<Entry> visitor)
      throws SQLException {
    int packet = LargeValues.packetBytes(session);
    OversizedEvent oversized = new OversizedEvent(offset, visitor);
    BinlogDump dump = new BinlogDump(source);
    try {
      dump.read(
          file,
          offset,
          event -> {
            long end = event.<BinlogClient.Header>getHeader().getNextPosition();
            if (end - offset > packet) {
              oversized.next = OptionalLong.of(oversized.show(event) ? end : Long.MAX_VALUE);
            }
            // The events that the server makes up for a new reader have no position.
            if (end > 0) {
              dump.stop();
            }
          });
    } catch (Exception e) {
      ExceptionUtils.checkInterrupted(e);
      throw new SQLException(
          "The binlog could not be read at %s:%d: %s".formatted(file, offset, Failures.explain(e)),
          "08006",
          e);
    }
    return oversized.next;
  }

  private boolean show(Event event) throws IOException {
    BinlogClient.Header header = event.getHeader();
    byte[] body = BinlogEvents.body(event);
    return switch (header.code) {
      case BinlogEvents.TRANSACTION_PAYLOAD -> show("Transaction_payload", "") && showPacked(body);
      case BinlogEvents.QUERY -> show(QueryEvent.of(body, QueryEvent.Format.PLAIN, 0));
      case BinlogEvents.COMPRESSED_QUERY ->
          show(QueryEvent.of(body, QueryEvent.Format.COMPRESSED, 0));
      case BinlogEvents.TABLE_MAP -> {
        TableName table = BinlogBodies.mappedTable(body);
        yield show("Table_map", "(" + table.namespace() + "." + table.name() + ")");
      }
      case BinlogEvents.XID -> show("Xid", "");
      default -> show("Other", "");
    };
  }

  private boolean showPacked(byte[] body) throws IOException {
    try (TransactionPayload payload = new TransactionPayload(body)) {
      for (Event inner; (inner = payload.next()) != null; ) {
        if (!show(inner)) {
          return false;
        }
      }
      return true;
    }
  }

  /** The server names the session's database too, unless the statement steers a transaction. */
  private boolean show(QueryEvent query) {
    String text = query.textAsUtf8();
    return show(
        "Query",
        query.database().isEmpty() || XaRecovery.LOGGED.matcher(text).matches()
            ? text
            : "use `" + query.database().replace("`", "``") + "`; " + text);
  }

  private boolean show(String type, String info) {
    return visitor.test(new Entry(offset, type, info));
  }
}
