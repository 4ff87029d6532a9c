package dev.sievesync.job.engine.mysql.binlog;

import com.github.shyiko.mysql.binlog.event.ByteArrayEventData;
import com.github.shyiko.mysql.binlog.event.Event;
import com.github.shyiko.mysql.binlog.event.RotateEventData;
import dev.sievesync.job.engine.mysql.binlog.statements.QueryEvent;
import dev.sievesync.job.engine.mysql.binlog.values.RowsEventType;
import dev.sievesync.job.engine.source.LogPosition;
import dev.sievesync.job.engine.source.LogReader;
import dev.sievesync.job.engine.source.LogScope;
import java.io.IOException;
import java.sql.SQLException;
import java.util.Set;
import org.apache.commons.lang3.StringUtils;

/** Follows the transactions in a stream of binlog events, and marks the boundaries between them. */
final class BinlogEvents {
  static final int QUERY = 2;
  private static final int STOP = 3;
  private static final int ROTATE = 4;
  private static final int FORMAT_DESCRIPTION = 15;
  static final int XID = 16;
  private static final int EXECUTE_LOAD_QUERY = 18;
  static final int TABLE_MAP = 19;
  private static final int INCIDENT = 26;
  private static final int MYSQL_GTID = 33;
  private static final int ANONYMOUS_GTID = 34;
  private static final int PREVIOUS_GTIDS = 35;
  private static final int XA_PREPARE = 38;
  static final int TRANSACTION_PAYLOAD = 40;
  private static final int TAGGED_GTID = 42;
  private static final int MARIADB_CHECKPOINT = 161;
  private static final int MARIADB_GTID = 162;
  private static final int MARIADB_GTID_LIST = 163;
  static final int COMPRESSED_QUERY = 165;

  /** The header's flag on an event that a reader which does not know it may pass over. */
  private static final int IGNORABLE = 0x80;

  /** Statement context, heartbeats, annotations and group replication's notes. */
  private static final Set<Integer> WITHOUT_EFFECT =
      Set.of(5, 9, 11, 13, 14, 17, 27, 28, 29, 36, 37, 41, 160, 164);

  /** Takes the statements that do not steer a transaction. */
  interface Statements {
    /** {@code position} is the start of the statement's transaction. */
    void accept(QueryEvent event, LogPosition position) throws SQLException, InterruptedException;
  }

  private final BinlogTables tables;
  private final Statements statements;
  private final BinlogCursor cursor;
  private final BinlogTransaction transaction;

  BinlogEvents(
      LogPosition from,
      Gtids.Flavor flavor,
      LogScope scope,
      BinlogTables tables,
      Statements statements,
      UnlistedXa unlisted,
      LogReader.Listener listener) {
    PreparedTransactions prepared = new PreparedTransactions();
    this.tables = tables;
    this.statements = statements;
    this.cursor = new BinlogCursor(from, flavor, scope, listener, prepared::earliest);
    this.transaction = new BinlogTransaction(scope, cursor, prepared, unlisted, listener);
  }

  void accept(Event event) throws IOException, SQLException, InterruptedException {
    BinlogClient.Header header = event.getHeader();
    switch (header.code) {
      case ROTATE -> {
        RotateEventData rotate = event.getData();
        // A file that ends inside a transaction ends in a crash, which rolled it back.
        transaction.rollBack();
        cursor.rotate(rotate.getBinlogFilename(), rotate.getBinlogPosition());
      }
      case FORMAT_DESCRIPTION -> {
        cursor.enterFile(header.getTimestamp() / 1000);
        between(header);
      }
      case STOP, PREVIOUS_GTIDS, MARIADB_CHECKPOINT -> between(header);
      case MARIADB_GTID_LIST -> {
        cursor.reset(BinlogBodies.mariaDbGtidList(body(event)));
        between(header);
      }
      case MARIADB_GTID -> {
        cursor.begin(BinlogBodies.mariaDbGtid(body(event), header.getServerId()));
        BinlogBodies.mariaDbTransaction(body(event)).ifPresent(transaction::begin);
      }
      case MYSQL_GTID -> cursor.begin(BinlogBodies.mySqlGtid(body(event)));
      case TAGGED_GTID -> cursor.begin(BinlogBodies.taggedGtid(body(event)));
      case ANONYMOUS_GTID -> cursor.reset(new Gtids.Unknown());
      case TRANSACTION_PAYLOAD -> {
        try (TransactionPayload payload = new TransactionPayload(body(event))) {
          for (Event inner; (inner = payload.next()) != null; ) {
            accept(inner);
          }
        }
        between(header);
      }
      case QUERY -> query(header, body(event), QueryEvent.Format.PLAIN);
      case COMPRESSED_QUERY -> query(header, body(event), QueryEvent.Format.COMPRESSED);
      case EXECUTE_LOAD_QUERY -> query(header, body(event), QueryEvent.Format.LOAD_DATA);
      case TABLE_MAP -> {
        if (transaction.counts()) {
          tables.map(body(event));
        }
      }
      case XID -> {
        transaction.commit();
        between(header);
      }
      case XA_PREPARE -> {
        if (BinlogBodies.commitsAtOnce(body(event))) {
          transaction.commit();
        } else {
          transaction.prepare(BinlogBodies.xid(body(event)));
        }
        between(header);
      }
      default -> other(header, event);
    }
  }

  private void other(BinlogClient.Header header, Event event)
      throws IOException, SQLException, InterruptedException {
    RowsEventType rows = RowsEventType.BY_CODE.get(header.code);
    if (rows != null) {
      if (transaction.counts()) {
        tables.rows(rows, body(event), transaction::add);
      }
    } else if (!WITHOUT_EFFECT.contains(header.code)) {
      passOver(header);
    }
  }

  /** Aurora logs events of its own. The log can end with one, and the cursor must get there. */
  private void passOver(BinlogClient.Header header) throws InterruptedException {
    if ((header.getFlags() & IGNORABLE) == 0) {
      throw Binlog.lost(
          cursor.position(),
          header.code == INCIDENT
              ? "the server notes there that it failed to log some changes"
              : "it has an event of the unknown type %d, which may hold changes"
                  .formatted(header.code));
    }
    if (!cursor.hasBegun()) {
      between(header);
    }
  }

  private void query(BinlogClient.Header header, byte[] body, QueryEvent.Format format)
      throws IOException, SQLException, InterruptedException {
    QueryEvent query = QueryEvent.of(body, format, header.getFlags());
    if (!transaction.control(query.textAsUtf8()) && !cursor.isRereading()) {
      if (StringUtils.containsIgnoreCase(query.textAsUtf8(), "TRUNCATE")) {
        cursor.beforeEmitting();
      }
      statements.accept(query, cursor.position());
    }
    between(header);
  }

  private void between(BinlogClient.Header header) throws InterruptedException {
    // Events that the server makes up for a new reader have no position.
    if (!transaction.isOpen() && header.getNextPosition() > 0) {
      cursor.reach(header.getNextPosition(), header.getTimestamp());
    }
  }

  static byte[] body(Event event) {
    return event.<ByteArrayEventData>getData().getData();
  }
}
