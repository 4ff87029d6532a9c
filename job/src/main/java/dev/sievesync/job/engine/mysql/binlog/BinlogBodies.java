package dev.sievesync.job.engine.mysql.binlog;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sievesync.job.engine.mysql.binlog.values.EventBytes;
import dev.sievesync.job.engine.mysql.binlog.values.EventInput;
import dev.sievesync.udf.row.TableName;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.HexFormat;
import java.util.Optional;
import java.util.UUID;

/** Reads the events that the connector's client has no decoder for, or a wrong one. */
final class BinlogBodies {
  private static final int GTID_FLAGS_AT = 12;
  private static final int GTID_STANDALONE = 1;
  private static final int GTID_PREPARED_XA = 64;
  private static final int GTID_LIST_COUNT = (1 << 28) - 1;
  private static final int DATABASE_LENGTH_AT = 8;
  private static final int XID_AT = 13;
  private static final int NUMBERS_BEFORE_TAGGED_UUID = 6;

  private BinlogBodies() {}

  static String mariaDbGtid(byte[] body, long server) {
    return gtid(
        EventBytes.fields(body).getInt(8), (int) server, EventBytes.fields(body).getLong(0));
  }

  /** Empty for a single statement, which no commit follows. */
  static Optional<BinlogTransaction.Type> mariaDbTransaction(byte[] gtid) {
    int flags = gtid[GTID_FLAGS_AT];
    return (flags & GTID_STANDALONE) != 0
        ? Optional.empty()
        : Optional.of(
            (flags & GTID_PREPARED_XA) != 0
                ? BinlogTransaction.Type.XA
                : BinlogTransaction.Type.PLAIN);
  }

  /** A domain's latest GTID is listed last. */
  static Gtids mariaDbGtidList(byte[] body) {
    ByteBuffer fields = EventBytes.fields(body);
    Gtids gtids = Gtids.Flavor.MARIADB.parse("");
    for (int left = fields.getInt() & GTID_LIST_COUNT; left > 0; left--) {
      gtids = gtids.plus(gtid(fields.getInt(), fields.getInt(), fields.getLong()));
    }
    return gtids;
  }

  private static String gtid(int domain, int server, long sequence) {
    return Integer.toUnsignedString(domain)
        + "-"
        + Integer.toUnsignedString(server)
        + "-"
        + Long.toUnsignedString(sequence);
  }

  /** The table that a Table_map event names. */
  static TableName mappedTable(byte[] body) {
    int tableLengthAt = tableLengthAt(body);
    return new TableName(
        "",
        new String(
            body, DATABASE_LENGTH_AT + 1, Byte.toUnsignedInt(body[DATABASE_LENGTH_AT]), UTF_8),
        new String(body, tableLengthAt + 1, Byte.toUnsignedInt(body[tableLengthAt]), UTF_8));
  }

  /** Where a Table_map event's columns start. */
  static int mappedColumnsAt(byte[] body) {
    int tableLengthAt = tableLengthAt(body);
    return tableLengthAt + Byte.toUnsignedInt(body[tableLengthAt]) + 2;
  }

  /** Each name has its length before it and a zero after it. */
  private static int tableLengthAt(byte[] body) {
    return DATABASE_LENGTH_AT + Byte.toUnsignedInt(body[DATABASE_LENGTH_AT]) + 2;
  }

  static String mySqlGtid(byte[] body) {
    ByteBuffer uuid = ByteBuffer.wrap(body);
    return new UUID(uuid.getLong(1), uuid.getLong(9)) + ":" + EventBytes.fields(body).getLong(17);
  }

  /**
   * This event is in the format of MySQL's serialization library: three numbers, then each field
   * after its id. The first four fields are flags, the UUID's bytes, the GTID's number and the tag.
   */
  static String taggedGtid(byte[] body) throws IOException {
    EventInput in = new EventInput(body);
    for (int i = 0; i < NUMBERS_BEFORE_TAGGED_UUID; i++) {
      in.readVariableLong();
    }
    ByteBuffer uuid = ByteBuffer.allocate(2 * Long.BYTES);
    while (uuid.hasRemaining()) {
      uuid.put((byte) in.readVariableLong());
    }
    in.readVariableLong();
    // The lowest bit is the sign.
    long number = in.readVariableLong() >>> 1;
    in.readVariableLong();
    String tag = new String(in.read((int) in.readVariableLong()), US_ASCII);
    return new UUID(uuid.getLong(0), uuid.getLong(Long.BYTES)) + ":" + tag + ":" + number;
  }

  /** MySQL logs XA COMMIT ... ONE PHASE as a prepare event. */
  static boolean commitsAtOnce(byte[] prepare) {
    return prepare[0] != 0;
  }

  /** The name of a prepared transaction, as both servers log it in statements. */
  static String xid(byte[] prepare) {
    ByteBuffer fields = EventBytes.fields(prepare);
    int branchAt = XID_AT + fields.getInt(5);
    return "X'%s',X'%s',%s"
        .formatted(
            HexFormat.of().formatHex(prepare, XID_AT, branchAt),
            HexFormat.of().formatHex(prepare, branchAt, branchAt + fields.getInt(9)),
            Integer.toString(fields.getInt(1)));
  }
}
