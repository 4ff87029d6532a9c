package dev.sievesync.job.engine.postgres.filter;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.SocketException;
import javax.net.ssl.HandshakeCompletedListener;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.SSLSession;
import javax.net.ssl.SSLSocket;

/** A TLS socket that writes through {@link ZonelessOutput} and is otherwise the one it wraps. */
@SuppressWarnings("UnsynchronizedOverridesSynchronized") // The wrapped socket does the locking.
final class ZonelessTlsSocket extends SSLSocket {
  private final SSLSocket wrapped;

  ZonelessTlsSocket(SSLSocket wrapped) {
    this.wrapped = wrapped;
  }

  @Override
  public OutputStream getOutputStream() throws IOException {
    return new ZonelessOutput(wrapped.getOutputStream());
  }

  @Override
  public InputStream getInputStream() throws IOException {
    return wrapped.getInputStream();
  }

  @Override
  public void close() throws IOException {
    wrapped.close();
  }

  @Override
  public boolean isClosed() {
    return wrapped.isClosed();
  }

  @Override
  public void startHandshake() throws IOException {
    wrapped.startHandshake();
  }

  @Override
  public SSLSession getSession() {
    return wrapped.getSession();
  }

  @Override
  public SSLParameters getSSLParameters() {
    return wrapped.getSSLParameters();
  }

  @Override
  public void setSSLParameters(SSLParameters parameters) {
    wrapped.setSSLParameters(parameters);
  }

  @Override
  public int getSoTimeout() throws SocketException {
    return wrapped.getSoTimeout();
  }

  @Override
  public void setSoTimeout(int millis) throws SocketException {
    wrapped.setSoTimeout(millis);
  }

  @Override
  public void setTcpNoDelay(boolean on) throws SocketException {
    wrapped.setTcpNoDelay(on);
  }

  @Override
  public int getSendBufferSize() throws SocketException {
    return wrapped.getSendBufferSize();
  }

  @Override
  public String[] getSupportedCipherSuites() {
    return wrapped.getSupportedCipherSuites();
  }

  @Override
  public String[] getEnabledCipherSuites() {
    return wrapped.getEnabledCipherSuites();
  }

  @Override
  public void setEnabledCipherSuites(String[] names) {
    wrapped.setEnabledCipherSuites(names);
  }

  @Override
  public String[] getSupportedProtocols() {
    return wrapped.getSupportedProtocols();
  }

  @Override
  public String[] getEnabledProtocols() {
    return wrapped.getEnabledProtocols();
  }

  @Override
  public void setEnabledProtocols(String[] names) {
    wrapped.setEnabledProtocols(names);
  }

  @Override
  public boolean getUseClientMode() {
    return wrapped.getUseClientMode();
  }

  @Override
  public void setUseClientMode(boolean on) {
    wrapped.setUseClientMode(on);
  }

  @Override
  public boolean getNeedClientAuth() {
    return wrapped.getNeedClientAuth();
  }

  @Override
  public void setNeedClientAuth(boolean on) {
    wrapped.setNeedClientAuth(on);
  }

  @Override
  public boolean getWantClientAuth() {
    return wrapped.getWantClientAuth();
  }

  @Override
  public void setWantClientAuth(boolean on) {
    wrapped.setWantClientAuth(on);
  }

  @Override
  public boolean getEnableSessionCreation() {
    return wrapped.getEnableSessionCreation();
  }

  @Override
  public void setEnableSessionCreation(boolean on) {
    wrapped.setEnableSessionCreation(on);
  }

  @Override
  public void addHandshakeCompletedListener(HandshakeCompletedListener listener) {
    wrapped.addHandshakeCompletedListener(listener);
  }

  @Override
  public void removeHandshakeCompletedListener(HandshakeCompletedListener listener) {
    wrapped.removeHandshakeCompletedListener(listener);
  }
}
