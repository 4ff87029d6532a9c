package dev.sievesync.job.engine.mysql;

import static java.nio.charset.StandardCharsets.US_ASCII;

import com.mysql.cj.jdbc.Driver;
import dev.sievesync.job.config.Endpoint;
import dev.sievesync.job.engine.jdbc.Catalog;
import dev.sievesync.job.engine.jdbc.Database;
import dev.sievesync.job.engine.jdbc.Sql;
import dev.sievesync.udf.objects.LetterCase;
import dev.sievesync.udf.row.Kind;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Types;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Connections to one MySQL or MariaDB server, and how names and values are written for it. */
public class MySqlDatabase implements Database {
  private static final long serialVersionUID = 1L;

  /** To a database, a table and a column. */
  private static final Set<Integer> ACCESS_DENIED = Set.of(1044, 1142, 1143);

  private final Endpoint endpoint;

  public MySqlDatabase(Endpoint endpoint) {
    this.endpoint = endpoint;
  }

  @Override
  public Endpoint endpoint() {
    return endpoint;
  }

  /** The session keeps the server's zone and SQL mode, which a filter's meaning depends on. */
  @Override
  public Connection connect() throws SQLException {
    return connect(
        Map.of(),
        "SET sql_mode = REPLACE(@@sql_mode, 'PAD_CHAR_TO_FULL_LENGTH', ''), sql_quote_show_create ="
            + " 1");
  }

  /** Connects with driver options that win over the URL's. */
  protected Connection connect(Map<String, String> overrides, String... setUp) throws SQLException {
    MySqlUrl url = MySqlUrl.of(endpoint);
    Map<String, String> options = new HashMap<>(url.options());
    // Rows are taken as the server's own text, in UTF-8.
    options.put("characterEncoding", "UTF-8");
    options.put("characterSetResults", "UTF-8");
    options.put("useServerPrepStmts", "false");
    options.put("useCursorFetch", "false");
    options.put("autoReconnect", "false");
    options.put("forceConnectionTimeZoneToSession", "false");
    options.put("jdbcCompliantTruncation", "false");
    options.putAll(overrides);
    return Sql.connect(Driver.class, url.bare(), options, setUp);
  }

  @Override
  public Duration silenceLimit() {
    return MySqlUrl.of(endpoint).silenceLimit();
  }

  /** MySQL has no limit for idle transactions alone. */
  @Override
  public Connection limitWaits(Connection connection) throws SQLException {
    long seconds = silenceLimit().toSeconds();
    return Sql.setUp(
        connection,
        "SET innodb_lock_wait_timeout = %1$d, lock_wait_timeout = %1$d, %2$s = %3$d"
            .formatted(
                Math.max(seconds / 2, 1),
                isMariaDb(connection) ? "idle_transaction_timeout" : "wait_timeout",
                2 * seconds));
  }

  @Override
  public Optional<IdleCheck> idleCheck(Connection connection) throws SQLException {
    long id = Long.parseLong(Sql.string(connection, "SELECT CONNECTION_ID()"));
    long limit = silenceLimit().toSeconds();
    return Optional.of(
        other ->
            MySqlSession.list(other).stream()
                .anyMatch(
                    session -> session.id() == id && session.idle() && session.seconds() >= limit));
  }

  @Override
  public Connection limitIdling(Connection connection) throws SQLException {
    return Sql.setUp(connection, "SET wait_timeout = " + silenceLimit().toSeconds());
  }

  public static boolean isMariaDb(Connection connection) throws SQLException {
    return connection.getMetaData().getDatabaseProductVersion().contains("MariaDB");
  }

  @Override
  public Catalog catalog(Connection connection) {
    return new MySqlCatalog(connection, this);
  }

  @Override
  public String quote(String identifier) {
    return quoted(identifier);
  }

  public static String quoted(String identifier) {
    return '`' + identifier.replace("`", "``") + '`';
  }

  /** A string literal, for a session that takes backslash escapes. */
  public static String literal(String text) {
    return "'" + text.replace("\\", "\\\\").replace("'", "''").replace("\0", "\\0") + "'";
  }

  @Override
  public void bind(PreparedStatement statement, int parameter, Kind kind, byte @Nullable [] value)
      throws SQLException {
    if (value == null) {
      statement.setNull(parameter, Types.NULL);
      return;
    }
    switch (kind) {
      case BINARY -> statement.setBytes(parameter, value);
      // Beside a quoted number, a column would be compared as a double.
      case INTEGER, DECIMAL -> statement.setBigDecimal(parameter, number(value));
      case BITS ->
          statement.setBigDecimal(
              parameter, new BigDecimal(new BigInteger(new String(value, US_ASCII), 2)));
      default -> {
        Optional<byte[]> bytes = MySqlCharsets.asBytes(kind, value);
        if (bytes.isPresent()) {
          statement.setBytes(parameter, bytes.get());
        } else {
          statement.setString(parameter, MySqlText.forWriting(kind, value));
        }
      }
    }
  }

  private static BigDecimal number(byte[] value) throws SQLException {
    String text = new String(value, US_ASCII);
    try {
      return new BigDecimal(text);
    } catch (NumberFormatException e) {
      throw new SQLException("MySQL has no number " + text, "22003", e);
    }
  }

  /** The session's account, as a GRANT names it. */
  public static String currentUser(Connection connection) throws SQLException {
    String account = Sql.string(connection, "SELECT CURRENT_USER()");
    int at = account.lastIndexOf('@');
    return quoted(account.substring(0, at)) + "@" + quoted(account.substring(at + 1));
  }

  public static boolean isDenied(SQLException failure) {
    return ACCESS_DENIED.contains(failure.getErrorCode());
  }

  /** Maps the database and table names that this server takes for the same to one. */
  public static UnaryOperator<String> tableNameFolding(Connection connection) throws SQLException {
    return letterCase(connection)::fold;
  }

  static LetterCase letterCase(Connection connection) throws SQLException {
    return Sql.string(connection, "SELECT @@lower_case_table_names").equals("0")
        ? LetterCase.MATTERS
        : LetterCase.IGNORED;
  }
}
