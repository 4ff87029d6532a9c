package dev.sievesync.job.redis.client;

import dev.sievesync.udf.problem.BadInputException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.Certificate;
import java.security.cert.CertificateFactory;
import java.util.Optional;
import javax.net.ssl.KeyManager;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLSocketFactory;
import javax.net.ssl.TrustManager;
import javax.net.ssl.TrustManagerFactory;
import org.jspecify.annotations.Nullable;

/** TLS that always checks the server's certificate, against Java's authorities or the URL's. */
final class RedisTls {
  private RedisTls() {}

  static SSLSocketFactory socketFactory(RedisUrl url) {
    try {
      SSLContext context = SSLContext.getInstance("TLS");
      context.init(identity(url), authorities(url), null);
      return context.getSocketFactory();
    } catch (IOException | GeneralSecurityException e) {
      throw new BadInputException(
          "%s.url: a TLS file cannot be used (%s). %s names a PEM file of certificates, and %s a PKCS #12 file that %s opens."
              .formatted(
                  url.role(), e, RedisUrl.CA_FILE, RedisUrl.KEYSTORE, RedisUrl.KEYSTORE_PASSWORD));
    }
  }

  private static KeyManager @Nullable [] identity(RedisUrl url)
      throws IOException, GeneralSecurityException {
    Optional<String> file = url.option(RedisUrl.KEYSTORE);
    if (file.isEmpty()) {
      return null;
    }
    char[] password = url.option(RedisUrl.KEYSTORE_PASSWORD).orElse("").toCharArray();
    KeyStore store = KeyStore.getInstance("PKCS12");
    try (InputStream in = Files.newInputStream(Path.of(file.get()))) {
      store.load(in, password);
    }
    KeyManagerFactory factory =
        KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
    factory.init(store, password);
    return factory.getKeyManagers();
  }

  private static TrustManager @Nullable [] authorities(RedisUrl url)
      throws IOException, GeneralSecurityException {
    Optional<String> file = url.option(RedisUrl.CA_FILE);
    if (file.isEmpty()) {
      return null;
    }
    KeyStore store = KeyStore.getInstance(KeyStore.getDefaultType());
    store.load(null, null);
    try (InputStream in = Files.newInputStream(Path.of(file.get()))) {
      for (Certificate certificate :
          CertificateFactory.getInstance("X.509").generateCertificates(in)) {
        store.setCertificateEntry("authority" + store.size(), certificate);
      }
    }
    TrustManagerFactory factory =
        TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
    factory.init(store);
    return factory.getTrustManagers();
  }
}
