package dev.sievesync.job.engine.mysql;

import static java.util.Objects.requireNonNullElse;

import com.mysql.cj.conf.ConnectionUrl;
import com.mysql.cj.conf.HostInfo;
import com.mysql.cj.conf.PropertyKey;
import com.mysql.cj.exceptions.CJException;
import dev.sievesync.job.config.Endpoint;
import dev.sievesync.job.engine.jdbc.Database;
import dev.sievesync.udf.problem.BadInputException;
import dev.sievesync.udf.problem.Suggestions;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import java.util.stream.Stream;

/**
 * A {@code jdbc:mysql:} or {@code jdbc:mariadb:} URL, taken apart for Connector/J, which serves
 * both.
 *
 * @param options the driver options, with user and password
 */
public record MySqlUrl(String host, int port, Map<String, String> options) {
  private static final Map<String, String> MARIADB_SSL_MODES =
      Map.of(
          "disable",
          "DISABLED",
          "trust",
          "REQUIRED",
          "verify-ca",
          "VERIFY_CA",
          "verify-full",
          "VERIFY_IDENTITY");
  private static final String SOCKET_TIMEOUT = "socketTimeout";
  private static final Set<String> URL_PARTS = Set.of("host", "port", "dbname", "protocol", "type");

  public static MySqlUrl of(Endpoint endpoint) {
    HostInfo server = onlyHost(endpoint);
    Map<String, String> options = new HashMap<>(server.getHostProperties());
    options.keySet().removeAll(URL_PARTS);
    options.keySet().forEach(option -> requireKnown(endpoint, option));
    options.computeIfPresent(
        "sslMode",
        (key, mode) -> MARIADB_SSL_MODES.getOrDefault(mode.toLowerCase(Locale.ROOT), mode));
    options.putIfAbsent(SOCKET_TIMEOUT, Long.toString(Database.DEFAULT_SILENCE_LIMIT.toMillis()));
    options.putIfAbsent("connectTimeout", "30000");
    options.put(
        "user",
        endpoint.user().isEmpty()
            ? requireNonNullElse(server.getUser(), "")
            : endpoint.resolvedUser());
    options.put(
        "password",
        endpoint.password().isEmpty()
            ? requireNonNullElse(server.getPassword(), "")
            : endpoint.resolvedPassword());
    return new MySqlUrl(server.getHost(), server.getPort(), options);
  }

  private static HostInfo onlyHost(Endpoint endpoint) {
    String url = endpoint.resolvedUrl().replaceFirst("^jdbc:mariadb:", "jdbc:mysql:");
    List<HostInfo> hosts;
    try {
      hosts = ConnectionUrl.getConnectionUrlInstance(url, new Properties()).getHostsList();
    } catch (CJException | IllegalArgumentException e) {
      // The driver's message would repeat the URL, password included.
      throw new BadInputException(
          endpoint + ": the URL is malformed. Write jdbc:mysql://HOST:PORT.");
    }
    if (hosts.size() != 1) {
      throw new BadInputException(
          endpoint
              + ": the URL names several hosts, but log positions and locks belong to one server."
              + " Name one host.");
    }
    return hosts.get(0);
  }

  /** The driver ignores what it does not know, which could leave a TLS option without effect. */
  private static void requireKnown(Endpoint endpoint, String option) {
    if (PropertyKey.fromValue(option) == null) {
      List<String> known = Stream.of(PropertyKey.values()).map(PropertyKey::getKeyName).toList();
      // What follows an & in a password reads as an option.
      String shown = endpoint.urlHasSecret() ? "one of the URL's options" : '"' + option + '"';
      throw new BadInputException(
          "%s: %s is not an option of MySQL Connector/J, the driver for both MySQL and MariaDB. %s"
              .formatted(endpoint, shown, Suggestions.forName(option, known)));
    }
  }

  /** A timeout of 0 turns off the driver's limit alone. */
  public Duration silenceLimit() {
    long millis = Long.parseLong(options.getOrDefault(SOCKET_TIMEOUT, "0"));
    return millis == 0 ? Database.DEFAULT_SILENCE_LIMIT : Duration.ofSeconds((millis + 999) / 1000);
  }

  public String user() {
    return options.getOrDefault("user", "");
  }

  public String password() {
    return options.getOrDefault("password", "");
  }

  /** Names no database: every statement qualifies its tables, and they may not exist yet. */
  String bare() {
    return "jdbc:mysql://" + host + ":" + port + "/";
  }

  @Override
  public String toString() {
    return bare();
  }
}
