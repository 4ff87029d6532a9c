package dev.sievesync.job.engine.mysql.binlog;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sievesync.job.engine.jdbc.Sql;
import dev.sievesync.job.engine.mysql.MySqlDatabase;
import dev.sievesync.job.engine.mysql.MySqlSource;
import dev.sievesync.job.engine.source.LogPosition;
import dev.sievesync.job.engine.source.LogScope;
import dev.sievesync.udf.row.TableName;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Stops following each table that a statement in the binlog may have changed. */
final class LoggedStatements {
  /** In hexadecimal, this still fits the smallest default max_allowed_packet. */
  private static final int MOST_CONVERTED_BYTES = 1 << 20;

  /** The collations of swe7, the only character set of a client that gives ASCII other meanings. */
  private static final Set<Integer> SWE7 = Set.of(10, 82, 1034, 1106);

  /** Each question gets a new connection, as hours can pass between two. */
  private final MySqlSource source;

  private final LogScope scope;
  private final UnaryOperator<String> fold;
  private final Map<Integer, String> charsets = new HashMap<>();
  private @Nullable StatementReach reach;
  private boolean sawDdl;

  LoggedStatements(MySqlSource source, Connection connection, LogScope scope) throws SQLException {
    this.source = source;
    this.scope = scope;
    this.fold = MySqlDatabase.tableNameFolding(connection);
  }

  /** {@code position} is the start of the statement's transaction. */
  void accept(QueryEvent event, LogPosition position) throws SQLException {
    List<String> readings = readings(event);
    if (readings.isEmpty()) {
      for (int tableIndex : followed()) {
        scope.abandon(
            tableIndex,
            "a statement that may change it could not be read in its session's character set");
      }
    }
    for (String sql : readings) {
      BinlogStatement statement =
          new BinlogStatement(fold.apply(event.database()), fold.apply(sql), event.sqlMode());
      abandonNamed(statement);
      if (statement.kind().mayWriteIndirectly()) {
        abandonReached(statement, event, position);
      }
      sawDdl |= statement.kind().isDdl();
    }
  }

  private void abandonNamed(BinlogStatement statement) throws SQLException {
    for (int tableIndex : followed()) {
      TableName name = name(tableIndex);
      Optional<String> effect = statement.effectOn(name);
      if (effect.isPresent()) {
        scope.abandon(tableIndex, effect.get());
      } else if (!scope.tables().get(tableIndex).reliedOnIndexes().isEmpty()
          && statement.dropsIndexOf(name)) {
        scope.abandon(
            tableIndex, "an index that may keep its key unique was dropped at the source");
      }
    }
  }

  private void abandonReached(BinlogStatement write, QueryEvent event, LogPosition position)
      throws SQLException {
    for (int tableIndex : followed()) {
      TableName name = name(tableIndex);
      if (event.databases().isPresent()
          && event.databases().get().stream().map(fold).noneMatch(name.namespace()::equals)) {
        continue;
      }
      Optional<Set<String>> reached = reach(position).of(write);
      if (reached.isEmpty()) {
        scope.abandon(
            tableIndex,
            BinlogStatement.LOGGED_AS_STATEMENT
                + ", and the catalog does not show which tables it reached (that takes "
                + StatementReach.PRIVILEGES
                + " on *.*, and no later DDL)");
      } else if (reached.get().contains(name.name().toLowerCase(Locale.ROOT))) {
        scope.abandon(
            tableIndex,
            BinlogStatement.LOGGED_AS_STATEMENT
                + ", and a view, trigger or stored routine leads from it to this table");
      }
    }
  }

  private StatementReach reach(LogPosition position) throws SQLException {
    if (reach == null || (sawDdl && !reach.wasReadAfter(position))) {
      try (Connection connection = source.connect()) {
        reach = new StatementReach(Sql.untimed(connection), position);
      }
      sawDdl = false;
    }
    return reach;
  }

  /**
   * The texts that the statement may have; none if it cannot be read. The server writes some
   * statements itself, in UTF-8, though their events name the session's character set.
   */
  private List<String> readings(QueryEvent event) throws SQLException {
    String utf8 = event.textAsUtf8();
    if ((isAscii(utf8) && !SWE7.contains(event.clientCollation()))
        || charset(event.clientCollation()).matches("utf8.*|binary")) {
      return List.of(utf8);
    }
    String converted =
        event.text().length > MOST_CONVERTED_BYTES
            ? ""
            : convert(event.text(), charset(event.clientCollation()));
    return Stream.of(converted, Arrays.equals(utf8.getBytes(UTF_8), event.text()) ? utf8 : "")
        .filter(text -> !text.isEmpty())
        .toList();
  }

  /** Java's tables for these character sets differ from the server's. Bad bytes can give "". */
  private String convert(byte[] text, String charset) throws SQLException {
    try (Connection connection = source.connect()) {
      return Sql.string(
          connection,
          "SELECT CONVERT(UNHEX(?) USING " + MySqlDatabase.quoted(charset) + ")",
          HexFormat.of().formatHex(text));
    }
  }

  /** MariaDB lists its UCA 14 collations without a number. A client's are all of UTF-8. */
  private String charset(int collation) throws SQLException {
    String charset = charsets.get(collation);
    if (charset == null) {
      try (Connection connection = source.connect()) {
        charset =
            Sql.first(
                    connection,
                    "SELECT CHARACTER_SET_NAME FROM information_schema.COLLATIONS WHERE ID = ?",
                    row -> row.getString(1),
                    collation)
                .orElse("utf8mb4");
      }
      charsets.put(collation, charset);
    }
    return charset;
  }

  private static boolean isAscii(String text) {
    return text.chars().allMatch(c -> c < 128);
  }

  private int[] followed() {
    return IntStream.range(0, scope.tables().size()).filter(scope::follows).toArray();
  }

  private TableName name(int tableIndex) {
    TableName name = scope.tables().get(tableIndex).schema().name();
    return new TableName("", fold.apply(name.namespace()), fold.apply(name.name()));
  }
}
