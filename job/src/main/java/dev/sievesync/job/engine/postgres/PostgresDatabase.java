package dev.sievesync.job.engine.postgres;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.sievesync.job.config.Endpoint;
import dev.sievesync.job.engine.jdbc.Database;
import dev.sievesync.job.engine.jdbc.Sql;
import dev.sievesync.udf.problem.BadInputException;
import dev.sievesync.udf.row.Kind;
import java.net.URLEncoder;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Types;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.postgresql.Driver;
import org.postgresql.PGProperty;

/** Connections to one PostgreSQL database, and how names and values are written for it. */
public class PostgresDatabase implements Database {
  private static final long serialVersionUID = 1L;

  /**
   * Lifts the time limits, of which older servers lack some, and fixes the text of every value,
   * whatever the server's and the role's defaults are.
   */
  public static final String SESSION =
      "SET statement_timeout = 0; SET lock_timeout = 0; SET idle_in_transaction_session_timeout ="
          + " 0; SELECT set_config(name, '0', false) FROM"
          + " unnest('{transaction_timeout,idle_session_timeout}'::text[]) name WHERE"
          + " current_setting(name, true) IS NOT NULL; SET TimeZone = 'UTC'; SET DateStyle = 'ISO';"
          + " SET IntervalStyle = 'postgres'; SET extra_float_digits = 3; SET bytea_output = 'hex';"
          + " SET lc_monetary = 'C'; SET standard_conforming_strings = on; SET array_nulls = on;"
          + " SET xmloption = content;"
          // Each of these could make a query return fewer rows, or an error end the session.
          + " SET row_security = off; SET gin_fuzzy_search_limit = 0; SET exit_on_error = off;"
          // A serializable reader can make the application's transactions fail.
          + " SET default_transaction_isolation = 'read committed';"
          // The server finds a vanished client within a minute, also in the middle of a COPY.
          + " SET tcp_keepalives_idle = 30; SET tcp_keepalives_interval = 10;"
          + " SET tcp_keepalives_count = 3";

  private final Endpoint endpoint;
  private final String name;

  public PostgresDatabase(Endpoint endpoint, String name) {
    this.endpoint = endpoint;
    this.name = name;
  }

  /** The URL's parts and driver options, with the job file's user and password over them. */
  public static Map<String, String> options(Endpoint endpoint) {
    Properties parsed = Driver.parseURL(endpoint.resolvedUrl(), null);
    // The driver takes user:password@host for a host, and would print it.
    if (parsed == null || parsed.getProperty(PGProperty.PG_HOST.getName(), "").contains("@")) {
      throw new BadInputException(
          endpoint
              + ": the URL is malformed. Write jdbc:postgresql://HOST:PORT/DATABASE, with the login"
              + " under user and password.");
    }
    Map<String, String> options = new HashMap<>();
    options.put("ApplicationName", "sievesync");
    options.put("tcpKeepAlive", "true");
    options.put("loginTimeout", "30");
    options.put("socketTimeout", Long.toString(DEFAULT_SILENCE_LIMIT.toSeconds()));
    parsed.stringPropertyNames().forEach(key -> options.put(key, parsed.getProperty(key)));
    if (!endpoint.user().isEmpty()) {
      options.put("user", endpoint.resolvedUser());
    }
    if (!endpoint.password().isEmpty()) {
      options.put("password", endpoint.resolvedPassword());
    }
    return options;
  }

  /** The URL's hosts as {@code host:port,host:port}. */
  public static String addresses(Map<String, String> options) {
    String[] hosts = requireNonNull(options.get(PGProperty.PG_HOST.getName())).split(",", -1);
    String[] ports = requireNonNull(options.get(PGProperty.PG_PORT.getName())).split(",", -1);
    return IntStream.range(0, hosts.length)
        .mapToObj(i -> hosts[i] + ":" + ports[i])
        .collect(joining(","));
  }

  @Override
  public String name() {
    return name;
  }

  @Override
  public Endpoint endpoint() {
    return endpoint;
  }

  @Override
  public Connection connect() throws SQLException {
    return connect(Map.of());
  }

  /** Connects with driver options that win over the URL's, and runs {@code setUp} last. */
  public Connection connect(Map<String, String> overrides, String... setUp) throws SQLException {
    Map<String, String> options = options(endpoint);
    options.put(PGProperty.PG_DBNAME.getName(), name);
    // Rows are taken as the server's own text.
    options.put("binaryTransfer", "false");
    options.put("reWriteBatchedInserts", "true");
    options.put("logServerErrorDetail", "true");
    options.putAll(overrides);
    String url = "jdbc:postgresql://" + addresses(options) + "/" + URLEncoder.encode(name, UTF_8);
    Sql.Work<Connection> login = () -> Sql.connect(Driver.class, url, options);
    return Sql.setUp(
        Poolers.requireOwnSession(endpoint, url + " " + options.get("user"), login),
        Stream.concat(Stream.of(SESSION), Stream.of(setUp)).toArray(String[]::new));
  }

  /** A session that takes the replication protocol's commands. */
  public Connection connectForReplication() throws SQLException {
    return connect(
        Map.of(
            "replication",
            "database",
            "assumeMinServerVersion",
            "10",
            "preferQueryMode",
            "simple"));
  }

  /** A timeout of 0 turns off the driver's limit alone. */
  @Override
  public Duration silenceLimit() {
    long seconds = Long.parseLong(options(endpoint).getOrDefault("socketTimeout", "0"));
    return seconds == 0 ? DEFAULT_SILENCE_LIMIT : Duration.ofSeconds(seconds);
  }

  @Override
  public Connection limitWaits(Connection connection) throws SQLException {
    long millis = silenceLimit().toMillis();
    return Sql.setUp(
        connection,
        "SET lock_timeout = %d; SET idle_in_transaction_session_timeout = %d"
            .formatted(millis / 2, 2 * millis));
  }

  @Override
  public Optional<IdleCheck> idleCheck(Connection connection) throws SQLException {
    String query =
        "SELECT 1 FROM pg_stat_activity WHERE pid = %s AND state LIKE 'idle%%' AND state_change < now() - interval '%d s'"
            .formatted(
                Sql.string(connection, "SELECT pg_backend_pid()"), silenceLimit().toSeconds());
    return Optional.of(other -> Sql.exists(other, query));
  }

  /** Version 13 lacks the setting, and is left with TCP's keep-alive. */
  @Override
  public Connection limitIdling(Connection connection) throws SQLException {
    return Sql.setUp(
        connection,
        "SELECT set_config(name, '%d', false) FROM pg_settings WHERE name = 'idle_session_timeout'"
            .formatted(silenceLimit().toMillis()));
  }

  @Override
  public PostgresCatalog catalog(Connection connection) {
    return new PostgresCatalog(connection, this);
  }

  @Override
  public String quote(String identifier) {
    return quoted(identifier);
  }

  public static String quoted(String identifier) {
    return '"' + identifier.replace("\"", "\"\"") + '"';
  }

  @Override
  public void bind(PreparedStatement statement, int parameter, Kind kind, byte @Nullable [] value)
      throws SQLException {
    if (value == null) {
      statement.setNull(parameter, Types.OTHER);
    } else if (kind == Kind.BINARY) {
      statement.setBytes(parameter, value);
    } else {
      // Left untyped, the text is read as the type of the column that it meets.
      statement.setObject(parameter, new String(value, UTF_8), Types.OTHER);
    }
  }

  /** The session's user, as a GRANT names it. */
  public static String currentUser(Connection connection) throws SQLException {
    return Sql.string(connection, "SELECT quote_ident(current_user)");
  }
}
