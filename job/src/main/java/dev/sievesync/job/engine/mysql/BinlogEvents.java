package dev.sievesync.job.engine.mysql;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.github.shyiko.mysql.binlog.event.ByteArrayEventData;
import com.github.shyiko.mysql.binlog.event.Event;
import com.github.shyiko.mysql.binlog.event.RotateEventData;
import dev.sievesync.job.engine.LogEvent;
import dev.sievesync.job.engine.LogPosition;
import dev.sievesync.job.engine.LogReader;
import dev.sievesync.job.engine.LogScope;
import dev.sievesync.job.engine.mysql.BinlogTables.Operation;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.sql.SQLException;
import java.util.Set;

/** Follows the transactions in a stream of binlog events, and marks the places between them. */
final class BinlogEvents {
  private static final int QUERY = 2;
  private static final int STOP = 3;
  private static final int ROTATE = 4;
  private static final int FORMAT_DESCRIPTION = 15;
  private static final int XID = 16;
  private static final int EXECUTE_LOAD_QUERY = 18;
  private static final int TABLE_MAP = 19;
  private static final int WRITE_ROWS_V1 = 23;
  private static final int UPDATE_ROWS_V1 = 24;
  private static final int DELETE_ROWS_V1 = 25;
  private static final int WRITE_ROWS = 30;
  private static final int UPDATE_ROWS = 31;
  private static final int DELETE_ROWS = 32;
  private static final int PREVIOUS_GTIDS = 35;
  private static final int XA_PREPARE = 38;
  private static final int MARIADB_CHECKPOINT = 161;
  private static final int MARIADB_GTID = 162;
  private static final int MARIADB_GTID_LIST = 163;

  /** Statement context, heartbeats, annotations, MySQL's GTIDs and group replication's notes. */
  private static final Set<Integer> WITHOUT_EFFECT =
      Set.of(5, 9, 11, 13, 14, 17, 27, 28, 29, 33, 34, 36, 37, 41, 42, 160, 164);

  private static final int GTID_FLAGS_AT = 12;
  private static final int GTID_STANDALONE = 1;
  private static final int GTID_PREPARED_XA = 64;

  private final String server;
  private final LogScope scope;
  private final BinlogTables tables;
  private final LogReader.Listener listener;
  private final BinlogTransaction transaction;
  private String file;

  BinlogEvents(LogPosition from, LogScope scope, BinlogTables tables, LogReader.Listener listener) {
    this.server = from.server();
    this.file = from.file();
    this.tables = tables;
    this.listener = listener;
    this.transaction = new BinlogTransaction(scope, listener);
    this.scope = scope;
  }

  void accept(Event event) throws IOException, SQLException, InterruptedException {
    BinlogClient.Header header = event.getHeader();
    switch (header.code) {
      case ROTATE -> {
        RotateEventData rotate = event.getData();
        // A file that ends inside a transaction ends in a crash, which rolled it back.
        transaction.rollBack();
        file = rotate.getBinlogFilename();
        boundary(rotate.getBinlogPosition(), 0);
      }
      case FORMAT_DESCRIPTION, STOP, PREVIOUS_GTIDS, MARIADB_CHECKPOINT, MARIADB_GTID_LIST ->
          between(header);
      case MARIADB_GTID -> {
        int flags = body(event)[GTID_FLAGS_AT];
        if ((flags & GTID_STANDALONE) == 0) {
          transaction.begin(
              (flags & GTID_PREPARED_XA) != 0
                  ? BinlogTransaction.Type.XA
                  : BinlogTransaction.Type.PLAIN);
        }
      }
      case QUERY -> query(header, body(event), 0);
      case EXECUTE_LOAD_QUERY -> query(header, body(event), 13);
      case TABLE_MAP -> tables.map(body(event));
      case WRITE_ROWS_V1 -> tables.rows(Operation.INSERT, 1, body(event), transaction::add);
      case UPDATE_ROWS_V1 -> tables.rows(Operation.UPDATE, 1, body(event), transaction::add);
      case DELETE_ROWS_V1 -> tables.rows(Operation.DELETE, 1, body(event), transaction::add);
      case WRITE_ROWS -> tables.rows(Operation.INSERT, 2, body(event), transaction::add);
      case UPDATE_ROWS -> tables.rows(Operation.UPDATE, 2, body(event), transaction::add);
      case DELETE_ROWS -> tables.rows(Operation.DELETE, 2, body(event), transaction::add);
      case XID, XA_PREPARE -> {
        transaction.commit();
        between(header);
      }
      default -> {
        if (!WITHOUT_EFFECT.contains(header.code)) {
          throw Binlog.lost(
              new LogPosition(server, file, header.getPosition()),
              "it has an event of type "
                  + header.code
                  + ", which is compressed, partial or reports lost changes. `sievesync validate`"
                  + " names a setting that causes this");
        }
      }
    }
  }

  private void query(BinlogClient.Header header, byte[] body, int extraHeaderBytes)
      throws SQLException, InterruptedException {
    ByteBuffer fields = ByteBuffer.wrap(body).order(ByteOrder.LITTLE_ENDIAN);
    int databaseLength = Byte.toUnsignedInt(fields.get(8));
    int databaseAt = 13 + extraHeaderBytes + Short.toUnsignedInt(fields.getShort(11));
    int sqlAt = databaseAt + databaseLength + 1;
    String sql = new String(body, sqlAt, body.length - sqlAt, UTF_8);
    if (!transaction.control(sql)) {
      tables.statement(new String(body, databaseAt, databaseLength, UTF_8), sql);
    }
    between(header);
  }

  private void between(BinlogClient.Header header) throws InterruptedException {
    // Events that the server makes up for a new reader have no position.
    if (!transaction.isOpen() && header.getNextPosition() > 0) {
      boundary(header.getNextPosition(), header.getTimestamp());
    }
  }

  private void boundary(long offset, long commitMillis) throws InterruptedException {
    LogPosition position = new LogPosition(server, file, offset);
    scope.enter(position);
    listener.accept(new LogEvent.Boundary(position, commitMillis));
  }

  private static byte[] body(Event event) {
    return event.<ByteArrayEventData>getData().getData();
  }
}
