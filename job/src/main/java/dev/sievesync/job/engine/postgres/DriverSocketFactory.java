package dev.sievesync.job.engine.postgres;

import java.net.InetAddress;
import java.net.Socket;
import javax.net.SocketFactory;

/**
 * A factory for the driver's option {@code socketFactory}. The driver loads it by name, and asks it
 * only for sockets that are not connected yet.
 */
public abstract class DriverSocketFactory extends SocketFactory {
  private static final String UNUSED = "The driver connects its sockets itself";

  @Override
  public abstract Socket createSocket();

  @Override
  public final Socket createSocket(String host, int port) {
    throw new UnsupportedOperationException(UNUSED);
  }

  @Override
  public final Socket createSocket(InetAddress host, int port) {
    throw new UnsupportedOperationException(UNUSED);
  }

  @Override
  public final Socket createSocket(String host, int port, InetAddress local, int localPort) {
    throw new UnsupportedOperationException(UNUSED);
  }

  @Override
  public final Socket createSocket(InetAddress host, int port, InetAddress local, int localPort) {
    throw new UnsupportedOperationException(UNUSED);
  }
}
