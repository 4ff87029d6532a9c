package dev.sievesync.job.engine.postgres.filter;

import dev.sievesync.job.engine.postgres.DriverSocketFactory;
import java.io.IOException;
import java.io.OutputStream;
import java.net.Socket;

/** Makes the plain socket of {@link PostgresZone}'s probe. */
public final class ZonelessSocketFactory extends DriverSocketFactory {
  @Override
  public Socket createSocket() {
    return new Socket() {
      @Override
      public OutputStream getOutputStream() throws IOException {
        return new ZonelessOutput(super.getOutputStream());
      }
    };
  }
}
