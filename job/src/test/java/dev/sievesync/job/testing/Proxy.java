package dev.sievesync.job.testing;

import dev.sievesync.job.demo.ThrowawayServer;
import java.io.BufferedInputStream;
import java.io.DataInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Supplier;
import org.apache.flink.util.IOUtils;

/** A loopback TCP proxy in front of a test's server, whose connections can be cut or silenced. */
public final class Proxy implements AutoCloseable {
  private final ServerSocket listener = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
  private final List<Link> links = new CopyOnWriteArrayList<>();
  private final Side side;
  private final Supplier<Messages> requests;
  private volatile Supplier<Messages> replies = Proxy::asTheyCome;
  private volatile int target;
  private volatile boolean refusing;

  /** Reads the next bytes to pass on from one end of a connection, and throws at its end. */
  public interface Messages {
    byte[] next(DataInputStream in) throws IOException;
  }

  public Proxy(Side side) throws IOException {
    this(side, Proxy::asTheyCome);
  }

  /** {@code requests} gives the reader of each new client. */
  public Proxy(Side side, Supplier<Messages> requests) throws IOException {
    this.requests = requests;
    this.side = side;
    target = side.server.port();
    spawn(this::accept);
  }

  private static Messages asTheyCome() {
    byte[] buffer = new byte[1 << 16];
    return in -> {
      int count = in.read(buffer);
      if (count < 0) {
        throw new EOFException();
      }
      return Arrays.copyOf(buffer, count);
    };
  }

  /** The side's URL through the proxy, with no options. */
  public String bareUrl() {
    return side.url().replace(":" + side.server.port(), ":" + listener.getLocalPort());
  }

  /** The side's URL through the proxy, with a socket timeout of three seconds. */
  public String url() {
    return bareUrl() + "?socketTimeout=" + (side.url().startsWith("jdbc:mysql:") ? "3000" : "3");
  }

  /** Gives the reader of what the server sends on each new connection. */
  public void readRepliesWith(Supplier<Messages> readers) {
    replies = readers;
  }

  /** Closes the open connections. */
  public void cut() {
    links.forEach(Link::close);
  }

  /**
   * From now on the open connections carry nothing, and neither end learns of the other's close.
   */
  public void silence() {
    links.forEach(link -> link.silent = true);
  }

  /** Closes the open connections, and each new one until {@link #leadTo}. */
  public void refuse() {
    refusing = true;
    cut();
  }

  /** Sends new connections to a server. */
  public void leadTo(ThrowawayServer server) {
    target = server.port();
    refusing = false;
  }

  private void accept() {
    while (!listener.isClosed()) {
      Link link = new Link();
      try {
        link.client = listener.accept();
        link.server = new Socket(InetAddress.getLoopbackAddress(), target);
        links.add(link);
        if (refusing) {
          link.close();
        }
        spawn(() -> link.pump(link.client, link.server, requests.get()));
        spawn(() -> link.pump(link.server, link.client, replies.get()));
      } catch (IOException e) {
        link.close();
      }
    }
  }

  private static void spawn(Runnable work) {
    Thread thread = new Thread(work, "proxy");
    thread.setDaemon(true);
    thread.start();
  }

  @Override
  public void close() throws IOException {
    listener.close();
    cut();
  }

  private static final class Link {
    Socket client;
    Socket server;
    volatile boolean silent;

    void pump(Socket from, Socket to, Messages messages) {
      try {
        to.setTcpNoDelay(true);
        OutputStream out = to.getOutputStream();
        DataInputStream in = new DataInputStream(new BufferedInputStream(from.getInputStream()));
        for (byte[] bytes = messages.next(in); !silent; bytes = messages.next(in)) {
          out.write(bytes);
        }
      } catch (IOException e) {
        // One end has gone, which the other learns below.
      }
      if (!silent) {
        close();
      }
    }

    void close() {
      IOUtils.closeAllQuietly(client, server);
    }
  }
}
