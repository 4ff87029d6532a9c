package dev.sievesync.job.engine.postgres.wal;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/** What the stream says of a table before its first change, and again after DDL. */
record RelationMessage(
    long oid, String namespace, String name, boolean fullIdentity, List<Sent> columns) {

  /**
   * One of its columns.
   *
   * @param type its oid and modifier, with a colon between them
   */
  record Sent(boolean identifies, String name, String type) {}

  /** The buffer is past the table's oid. */
  static RelationMessage read(int oid, ByteBuffer message) {
    String namespace = string(message);
    String name = string(message);
    boolean fullIdentity = message.get() == 'f';
    List<Sent> columns = new ArrayList<>();
    for (int i = message.getShort(); i > 0; i--) {
      columns.add(
          new Sent(
              (message.get() & 1) != 0,
              string(message),
              Integer.toUnsignedString(message.getInt()) + ":" + message.getInt()));
    }
    return new RelationMessage(Integer.toUnsignedLong(oid), namespace, name, fullIdentity, columns);
  }

  /** The columns whose old values it logs. */
  List<String> identity() {
    return columns.stream().filter(Sent::identifies).map(Sent::name).toList();
  }

  private static String string(ByteBuffer message) {
    int start = message.position();
    int end = start;
    while (message.get(end) != 0) {
      end++;
    }
    message.position(end + 1);
    return UTF_8.decode(message.slice(start, end - start)).toString();
  }
}
