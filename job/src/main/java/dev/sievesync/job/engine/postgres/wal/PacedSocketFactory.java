package dev.sievesync.job.engine.postgres.wal;

import dev.sievesync.job.engine.postgres.DriverSocketFactory;
import java.io.BufferedInputStream;
import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.Socket;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * Makes the socket of a replication stream, which is read in large pieces. The server sends each
 * change by itself. A reader that keeps up with it would be woken for each, and acknowledge each,
 * which takes time from the server's one decoding process. The driver hides when that happens.
 */
public final class PacedSocketFactory extends DriverSocketFactory {
  private static final int BUFFER_BYTES = 64 << 10;

  /** A read of fewer has emptied the socket, and not because TCP's window held the server back. */
  private static final int FEW_BYTES = 32 << 10;

  /** So short that a busy server does not fill the socket's buffers meanwhile. */
  private static final long PAUSE_NANOS = TimeUnit.MILLISECONDS.toNanos(8);

  @Override
  public Socket createSocket() {
    return new Socket() {
      /** The driver and TLS both ask for it, and must share what is buffered. */
      private @Nullable InputStream input;

      @Override
      public synchronized InputStream getInputStream() throws IOException {
        if (input == null) {
          input = new BufferedInputStream(new Paced(super.getInputStream()), BUFFER_BYTES);
        }
        return input;
      }
    };
  }

  private static final class Paced extends FilterInputStream {
    private boolean caughtUp;
    private long bytesSincePause;

    Paced(InputStream socket) {
      super(socket);
    }

    @Override
    public int read(byte[] buffer, int offset, int length) throws IOException {
      // A login and a trickle of changes would gain nothing from waiting.
      if (caughtUp && bytesSincePause >= BUFFER_BYTES) {
        bytesSincePause = 0;
        LockSupport.parkNanos(PAUSE_NANOS);
      }
      int count = in.read(buffer, offset, length);
      caughtUp = count < FEW_BYTES;
      bytesSincePause += count;
      return count;
    }
  }
}
