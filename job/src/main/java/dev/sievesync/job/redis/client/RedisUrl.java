package dev.sievesync.job.redis.client;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.sievesync.job.config.Endpoint;
import dev.sievesync.udf.problem.BadInputException;
import java.net.URLDecoder;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * An endpoint's URL and credentials, resolved. It holds secrets, so it is never serialized or
 * printed.
 */
public final class RedisUrl {
  static final String CA_FILE = "cacert";
  static final String KEYSTORE = "keystore";
  static final String KEYSTORE_PASSWORD = "keystorePassword";
  private static final List<String> OPTIONS = List.of(CA_FILE, KEYSTORE, KEYSTORE_PASSWORD);
  private static final int DEFAULT_PORT = 6379;

  /** java.net.URI takes no host with an underscore, which container names often have. */
  private static final Pattern FORM =
      Pattern.compile(
          "redis(?<tls>s)?://(?:(?<user>[^:@/?]*):(?<password>[^/?]*)@)?"
              + "(?:\\[(?<address>[0-9a-fA-F:.]+)]|(?<host>[\\w.-]+))(?::(?<port>\\d{1,5}))?"
              + "(?:/(?<database>\\d{1,9})?)?(?:\\?(?<options>.*))?");

  private final Endpoint endpoint;
  private final Matcher parts;
  private final Map<String, String> options = new HashMap<>();

  public RedisUrl(Endpoint endpoint) {
    this.endpoint = endpoint;
    parts = FORM.matcher(endpoint.resolvedUrl());
    if (!parts.matches() || port() > 0xffff) {
      // A URL that does not parse may hold a password anywhere.
      throw new BadInputException(
          endpoint.role()
              + ".url: this is not a Redis URL. Write redis://host:6379, or rediss://host:6379 for"
              + " TLS, with user and password in their own fields.");
    }
    Pattern.compile("&")
        .splitAsStream(part("options"))
        .filter(each -> !each.isEmpty())
        .forEach(this::addOption);
  }

  private void addOption(String option) {
    String[] pair = option.split("=", 2);
    if (!OPTIONS.contains(pair[0]) || pair.length < 2) {
      throw new BadInputException(
          "%s.url: it has an option that is unknown or lacks a value. Choose from: %s."
              .formatted(endpoint.role(), String.join(", ", OPTIONS)));
    }
    if (!usesTls()) {
      throw new BadInputException(
          "%s.url: %s is an option of TLS. Start the URL with rediss://."
              .formatted(endpoint.role(), pair[0]));
    }
    options.put(pair[0], decode(pair[1]));
  }

  /** The database that the URL's path names. */
  public Optional<Integer> database() {
    return Optional.ofNullable(parts.group("database")).map(Integer::valueOf);
  }

  String role() {
    return endpoint.role();
  }

  boolean usesTls() {
    return !part("tls").isEmpty();
  }

  String host() {
    return part("host") + part("address");
  }

  int port() {
    return part("port").isEmpty() ? DEFAULT_PORT : Integer.parseInt(part("port"));
  }

  String user() {
    return endpoint.user().isEmpty() ? decode(part("user")) : endpoint.resolvedUser();
  }

  String password() {
    return endpoint.password().isEmpty() ? decode(part("password")) : endpoint.resolvedPassword();
  }

  Optional<String> option(String name) {
    return Optional.ofNullable(options.get(name));
  }

  private String part(String name) {
    return requireNonNullElse(parts.group(name), "");
  }

  private String decode(String text) {
    try {
      return URLDecoder.decode(text.replace("+", "%2B"), UTF_8);
    } catch (IllegalArgumentException e) {
      throw new BadInputException(endpoint.role() + ".url: a % starts no escape. Write it as %25.");
    }
  }
}
