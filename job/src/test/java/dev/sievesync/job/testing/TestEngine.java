package dev.sievesync.job.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sievesync.job.demo.ThrowawayServer;
import java.io.IOException;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Types;
import java.util.HexFormat;
import java.util.List;
import java.util.Set;

/** What the contract suite needs to know of an engine. It shares no code with the product's. */
public interface TestEngine {
  ThrowawayServer server(String role) throws Exception;

  /** As a destination. The stories that need any of it are left out. */
  default Set<Capability> lacks() {
    return Set.of();
  }

  default Gateway gateway(Side destination) throws IOException {
    return destination::url;
  }

  /** The database that URLs name for one role, where the engine ties a connection to one. */
  String catalog(String role) throws Exception;

  /** Statements after which {@code "x"} quotes a name and instants are shown in UTC. */
  List<String> session();

  String use(String namespace);

  /** The key of an objects entry that names a namespace at the source. */
  String namespaceKey();

  /** The type of a date with a time of day and six decimals. */
  String dateTime();

  /** The type that holds so many characters of any kind. */
  default String varchar(int characters) {
    return "varchar(" + characters + ")";
  }

  String binary();

  String longText();

  /** A binary type that a key can have. */
  String shortBinary();

  String unhex(String digits);

  /** 32 hex digits that depend on all of a value. */
  default String digest(String value) {
    return "md5(" + value + ")";
  }

  /** The type that an application would keep a UUID in. */
  default String uuid() {
    return "uuid";
  }

  /** A FROM item named {@code s} with a column {@code n} that counts from 1. */
  String series(int count);

  /** Lets an update or delete be logged with its whole old row. */
  List<String> logWholeRows(String table);

  String retype(String table, String column, String type);

  /** Words of the statement that renames a column. */
  default String renameColumn() {
    return "RENAME COLUMN";
  }

  String dropPrimaryKey(String table, String constraint);

  /** The type of a column that numbers its rows. */
  String selfNumbering();

  /** Triggers that append the id and version of each row written to {@code seen}. */
  List<String> recordVersions(String table);

  default String lockRows(String table, String condition) {
    return "SELECT * FROM " + table + " WHERE " + condition + " FOR UPDATE";
  }

  /** No rows unless a session waits for another's row lock; other rows once another does. */
  String lockWaits();

  /** The names of what a job has made on this server as its source. */
  String sourceBookkeeping();

  /** A value as text in which equal values of two engines look alike. */
  default String spell(ResultSet row, int column) throws SQLException {
    if (row.getBytes(column) == null) {
      return "<null>";
    }
    return switch (row.getMetaData().getColumnType(column)) {
      case Types.BINARY, Types.VARBINARY, Types.LONGVARBINARY ->
          HexFormat.of().formatHex(row.getBytes(column));
      case Types.DECIMAL, Types.NUMERIC -> row.getBigDecimal(column).toPlainString();
      case Types.DOUBLE -> Double.toString(row.getDouble(column));
      case Types.TIMESTAMP ->
          new String(row.getBytes(column), UTF_8).replaceFirst("\\.0+$|(\\.\\d*?)0+$", "$1");
      case Types.DATE -> new String(row.getBytes(column), UTF_8);
      default -> row.getString(column);
    };
  }
}
