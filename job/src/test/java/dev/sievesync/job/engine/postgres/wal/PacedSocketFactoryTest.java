package dev.sievesync.job.engine.postgres.wal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.util.Arrays;
import java.util.Random;
import org.junit.jupiter.api.Test;

class PacedSocketFactoryTest {
  /**
   * The driver looks for a message with a read that times out, and TLS asks for the stream anew.
   */
  @Test
  void losesNoByteToATimeoutOrASecondReader() throws IOException {
    Random random = new Random(1);
    try (ServerSocket listener = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
        Socket client = new PacedSocketFactory().createSocket()) {
      client.connect(listener.getLocalSocketAddress());
      try (Socket server = listener.accept()) {
        for (int size : new int[] {2, 300, 20_000, 45_000, 2, 9_000}) {
          client.setSoTimeout(1);
          assertThatThrownBy(() -> client.getInputStream().read())
              .isInstanceOf(SocketTimeoutException.class);
          byte[] message = new byte[size];
          random.nextBytes(message);
          server.getOutputStream().write(message);

          client.setSoTimeout(60_000);
          assertThat(client.getInputStream().read()).isEqualTo(Byte.toUnsignedInt(message[0]));
          assertThat(client.getInputStream().readNBytes(size - 1))
              .isEqualTo(Arrays.copyOfRange(message, 1, size));
        }
      }
      assertThat(client.getInputStream().read()).isEqualTo(-1);
    }
  }
}
