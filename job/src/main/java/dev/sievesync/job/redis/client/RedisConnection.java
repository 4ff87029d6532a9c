package dev.sievesync.job.redis.client;

import dev.sievesync.job.config.Endpoint;
import dev.sievesync.udf.keys.Bulk;
import dev.sievesync.udf.keys.Command;
import java.io.Closeable;
import java.io.IOException;
import java.net.Socket;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.util.IOUtils;
import org.apache.flink.util.function.ThrowingConsumer;
import redis.clients.jedis.DefaultJedisClientConfig;
import redis.clients.jedis.DefaultJedisSocketFactory;
import redis.clients.jedis.HostAndPort;
import redis.clients.jedis.util.RedisInputStream;
import redis.clients.jedis.util.RedisOutputStream;

/**
 * One connection, on Jedis's sockets and buffers. Jedis's own client would hold every value in the
 * heap. It never reconnects, so nothing is sent twice. One thread may send while another reads.
 */
public final class RedisConnection implements Closeable {
  /** How long a check waits for an answer. */
  public static final Duration SHORT_TIMEOUT = Duration.ofSeconds(15);

  /** How long a running job waits: restoring a huge key takes minutes. */
  public static final Duration LONG_TIMEOUT = Duration.ofMinutes(10);

  /** About how many keys a page of a scan passes over. */
  public static final int SCAN_COUNT = 1_000;

  private static final int BUFFER_BYTES = 64 << 10;
  private static final Reply NULL = new Reply.Null();

  private final String role;
  private final Socket socket;
  private final RedisInputStream in;
  private final RedisOutputStream out;

  public RedisConnection(Endpoint endpoint, Duration timeout) throws IOException {
    RedisUrl url = new RedisUrl(endpoint);
    role = endpoint.role();
    DefaultJedisClientConfig.Builder config =
        DefaultJedisClientConfig.builder().timeoutMillis((int) SHORT_TIMEOUT.toMillis());
    if (url.usesTls()) {
      config.ssl(true).sslSocketFactory(RedisTls.socketFactory(url));
    }
    String user = url.user();
    String password = url.password();
    socket =
        new DefaultJedisSocketFactory(new HostAndPort(url.host(), url.port()), config.build())
            .createSocket();
    try {
      in = new RedisInputStream(socket.getInputStream(), BUFFER_BYTES);
      out = new RedisOutputStream(socket.getOutputStream(), BUFFER_BYTES);
      if (!user.isEmpty()) {
        call("AUTH", user, password);
      } else if (!password.isEmpty()) {
        call("AUTH", password);
      }
      socket.setSoTimeout((int) timeout.toMillis());
    } catch (IOException | RuntimeException e) {
      IOUtils.closeQuietly(socket);
      throw e;
    }
  }

  /** Runs the command that {@link Command#of} makes of the words, and throws if it is refused. */
  public Reply call(Object... words) throws IOException {
    send(Command.of(words));
    flush();
    return readOrThrow();
  }

  /** As {@link #call}, but an error is a reply. */
  public Reply attempt(Object... words) throws IOException {
    send(Command.of(words));
    flush();
    return read();
  }

  /** Runs the commands in one round trip, and throws if one is refused. */
  public List<Reply> pipeline(List<Command> commands) throws IOException {
    for (Command command : commands) {
      send(command);
    }
    flush();
    List<Reply> replies = new ArrayList<>(commands.size());
    for (int i = 0; i < commands.size(); i++) {
      replies.add(readOrThrow());
    }
    return replies;
  }

  /** Runs the commands between MULTI and EXEC, and returns the answer to that. */
  public Reply transact(List<Command> commands) throws IOException {
    List<Command> all = new ArrayList<>(List.of(Command.of("MULTI")));
    all.addAll(commands);
    all.add(Command.of("EXEC"));
    return pipeline(all).get(all.size() - 1);
  }

  /** As {@link Info#offsetIn}, now. */
  public long offsetIn(String replicationId) throws IOException {
    return Info.of(call("INFO", "replication")).offsetIn(replicationId);
  }

  /** The time by the server's clock. */
  public long millis() throws IOException {
    return millisOf(call("TIME"));
  }

  public static long millisOf(Reply time) {
    return time.items().get(0).number() * 1_000 + time.items().get(1).number() / 1_000;
  }

  public void send(Command command) throws IOException {
    out.write((byte) '*');
    out.writeIntCrLf(command.size());
    for (Bulk argument : command.arguments()) {
      out.write((byte) '$');
      out.writeIntCrLf(Math.toIntExact(argument.length()));
      argument.writeTo(out);
      out.writeCrLf();
    }
  }

  public void flush() throws IOException {
    out.flush();
  }

  public Reply readOrThrow() throws IOException {
    return read().orThrow();
  }

  public Reply read() throws IOException {
    byte type = in.readByte();
    // A source that is preparing a snapshot keeps the connection alive with bare newlines.
    while (type == '\n') {
      type = in.readByte();
    }
    return switch (type) {
      case '+', ':' -> new Reply.Value(Bulk.of(in.readLineBytes()));
      // A server echoes the arguments of a command that it does not know, even of AUTH.
      case '-' -> new Reply.Refusal(role, in.readLine().replaceFirst(", with args.*", ""));
      case '$' -> readString(in.readLongCrLf());
      case '*' -> readItems(in.readIntCrLf());
      default -> throw new IOException("The " + role + " does not answer in Redis's protocol");
    };
  }

  private Reply readString(long length) throws IOException {
    if (length < 0) {
      return NULL;
    }
    Bulk value = Bulk.read(in, length);
    in.readNullCrLf();
    return new Reply.Value(value);
  }

  private Reply readItems(int count) throws IOException {
    if (count < 0) {
      return NULL;
    }
    List<Reply> items = new ArrayList<>();
    for (int i = 0; i < count; i++) {
      items.add(read());
    }
    return new Reply.Items(items);
  }

  /** Reads whatever comes next, as {@link InputStream#read(byte[])} does but never returning -1. */
  public int readRaw(byte[] buffer) {
    return in.read(buffer, 0, buffer.length);
  }

  /**
   * Gives each page of a cursor to {@code page}.
   *
   * @param command SCAN, or SSCAN or ZSCAN and a key
   */
  public void scan(List<?> command, Object pattern, ThrowingConsumer<List<Reply>, IOException> page)
      throws IOException {
    String cursor = "0";
    do {
      Page next = scanPage(command, cursor, pattern);
      cursor = next.cursor();
      page.accept(next.items());
    } while (!cursor.equals("0"));
  }

  /** A page of a scan. The last has the cursor 0. */
  public record Page(String cursor, List<Reply> items) {
    public static Page of(Reply reply) {
      return new Page(reply.items().get(0).text(), reply.items().get(1).items());
    }

    public boolean isLast() {
      return cursor.equals("0");
    }
  }

  public Page scanPage(List<?> command, String cursor, Object pattern) throws IOException {
    return Page.of(call(command, cursor, "MATCH", pattern, "COUNT", SCAN_COUNT));
  }

  @Override
  public void close() {
    IOUtils.closeQuietly(socket);
  }
}
