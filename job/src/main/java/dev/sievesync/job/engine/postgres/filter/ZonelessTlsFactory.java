package dev.sievesync.job.engine.postgres.filter;

import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.sql.SQLException;
import java.util.Properties;
import javax.net.ssl.SSLSocket;
import javax.net.ssl.SSLSocketFactory;
import org.postgresql.PGProperty;
import org.postgresql.core.SocketFactoryFactory;

/**
 * Makes the TLS socket of {@link PostgresZone}'s probe, through the factory that the URL asks for,
 * so certificates are checked as on any other connection. The driver loads it by name.
 */
public final class ZonelessTlsFactory extends SSLSocketFactory {
  static final String WRAPPED_FACTORY = "sievesyncWrappedSslFactory";
  private static final String UNUSED = "The driver starts TLS on an open socket";

  private final SSLSocketFactory wrapped;

  public ZonelessTlsFactory(Properties options) throws SQLException {
    Properties original = new Properties();
    options.stringPropertyNames().forEach(key -> original.put(key, options.getProperty(key)));
    PGProperty.SSL_FACTORY.set(original, options.getProperty(WRAPPED_FACTORY));
    wrapped = SocketFactoryFactory.getSslSocketFactory(original);
  }

  @Override
  public Socket createSocket(Socket plain, String host, int port, boolean autoClose)
      throws IOException {
    return new ZonelessTlsSocket((SSLSocket) wrapped.createSocket(plain, host, port, autoClose));
  }

  @Override
  public Socket createSocket(String host, int port) {
    throw new UnsupportedOperationException(UNUSED);
  }

  @Override
  public Socket createSocket(InetAddress host, int port) {
    throw new UnsupportedOperationException(UNUSED);
  }

  @Override
  public Socket createSocket(String host, int port, InetAddress local, int localPort) {
    throw new UnsupportedOperationException(UNUSED);
  }

  @Override
  public Socket createSocket(InetAddress host, int port, InetAddress local, int localPort) {
    throw new UnsupportedOperationException(UNUSED);
  }

  @Override
  public String[] getDefaultCipherSuites() {
    return wrapped.getDefaultCipherSuites();
  }

  @Override
  public String[] getSupportedCipherSuites() {
    return wrapped.getSupportedCipherSuites();
  }
}
