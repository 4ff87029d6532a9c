package dev.sievesync.job.engine.mysql.binlog;

import com.mysql.cj.conf.DefaultPropertySet;
import com.mysql.cj.conf.PropertyDefinitions.SslMode;
import com.mysql.cj.conf.PropertyKey;
import dev.sievesync.job.engine.mysql.MySqlUrl;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;

/** Hands the URL's TLS options to the binlog client, which does not go through the driver. */
final class BinlogTls {
  private static final Map<PropertyKey, String> STORES =
      Map.of(
          PropertyKey.trustCertificateKeyStoreUrl, "database.ssl.truststore",
          PropertyKey.clientCertificateKeyStoreUrl, "database.ssl.keystore");
  private static final Map<PropertyKey, String> PASSWORDS =
      Map.of(
          PropertyKey.trustCertificateKeyStorePassword, "database.ssl.truststore.password",
          PropertyKey.clientCertificateKeyStorePassword, "database.ssl.keystore.password");

  private BinlogTls() {}

  static Properties connectorOptions(MySqlUrl url) {
    Properties given = new Properties();
    given.putAll(url.options());
    // The driver also derives the mode from its older options, such as useSSL.
    DefaultPropertySet driver = new DefaultPropertySet();
    driver.initializeProperties(given);
    SslMode mode = driver.<SslMode>getEnumProperty(PropertyKey.sslMode).getValue();

    Properties options = new Properties();
    options.setProperty("database.sslMode", mode.name());
    options.setProperty("database.ssl.mode", mode.name().toLowerCase(Locale.ROOT));
    STORES.forEach(
        (key, name) ->
            option(url, key)
                .ifPresent(
                    store -> options.setProperty(name, store.replaceFirst("^file:(//)?", ""))));
    PASSWORDS.forEach(
        (key, name) -> option(url, key).ifPresent(password -> options.setProperty(name, password)));
    return options;
  }

  private static Optional<String> option(MySqlUrl url, PropertyKey key) {
    return Optional.ofNullable(url.options().get(key.getKeyName()));
  }
}
