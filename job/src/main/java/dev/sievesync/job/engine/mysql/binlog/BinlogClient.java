package dev.sievesync.job.engine.mysql.binlog;

import com.github.shyiko.mysql.binlog.BinaryLogClient;
import com.github.shyiko.mysql.binlog.event.EventHeaderV4;
import com.github.shyiko.mysql.binlog.event.EventType;
import com.github.shyiko.mysql.binlog.event.deserialization.ByteArrayEventDataDeserializer;
import com.github.shyiko.mysql.binlog.event.deserialization.EventDeserializer;
import com.github.shyiko.mysql.binlog.event.deserialization.FormatDescriptionEventDataDeserializer;
import com.github.shyiko.mysql.binlog.event.deserialization.RotateEventDataDeserializer;
import com.github.shyiko.mysql.binlog.io.ByteArrayInputStream;
import com.github.shyiko.mysql.binlog.network.SSLMode;
import com.github.shyiko.mysql.binlog.network.SSLSocketFactory;
import com.github.shyiko.mysql.binlog.network.protocol.command.DumpBinaryLogCommand;
import com.github.shyiko.mysql.binlog.network.protocol.command.QueryCommand;
import dev.sievesync.job.engine.mysql.MySqlUrl;
import dev.sievesync.job.engine.mysql.SessionDefaults;
import java.io.EOFException;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.SocketAddress;
import java.net.UnknownHostException;
import java.util.HashMap;
import java.util.function.Consumer;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.SSLSocket;

/**
 * The connector's client, handing over events undecoded. Its decoders fail on types and events of
 * tables that the job never reads, and drop the events that they do not know.
 */
final class BinlogClient extends BinaryLogClient {
  /** A header that keeps the type's number, which the client forgets if it does not know it. */
  static final class Header extends EventHeaderV4 {
    private static final long serialVersionUID = 1L;

    int code;
  }

  /** The server sends heartbeats well within this, so a longer silence is a dead connection. */
  private final int silenceMillis;

  BinlogClient(MySqlUrl url) {
    super(url.host(), url.port(), url.user(), url.password());
    silenceMillis = Math.toIntExact(url.silenceLimit().toMillis());
  }

  /** Call after the connector has set the client up, as this replaces some of what it set. */
  void prepare(Consumer<Throwable> onFailure) {
    EventDeserializer deserializer =
        new EventDeserializer(
            BinlogClient::header,
            new ByteArrayEventDataDeserializer(),
            new HashMap<>(),
            new HashMap<>());
    deserializer.setEventDataDeserializer(
        EventType.FORMAT_DESCRIPTION, new FormatDescriptionEventDataDeserializer());
    deserializer.setEventDataDeserializer(EventType.ROTATE, new RotateEventDataDeserializer());
    setEventDeserializer(deserializer);
    setSocketFactory(
        () -> {
          Socket socket = new NamedSocket();
          socket.setSoTimeout(silenceMillis);
          return socket;
        });

    // The client takes a connection that the server closed for a normal end.
    registerLifecycleListener(
        new AbstractLifecycleListener() {
          @Override
          public void onDisconnect(BinaryLogClient client) {
            onFailure.accept(new EOFException("The source closed the binlog connection"));
          }
        });
  }

  /** The client's own check of a server's name ignores the IP addresses in a certificate. */
  @Override
  public void setSslSocketFactory(SSLSocketFactory factory) {
    boolean checksName = getSSLMode() == SSLMode.VERIFY_IDENTITY;
    if (checksName) {
      setSSLMode(SSLMode.VERIFY_CA);
    }
    super.setSslSocketFactory(
        plain -> {
          SSLSocket socket = factory.createSocket(plain);
          SSLParameters parameters = socket.getSSLParameters();
          parameters.setEndpointIdentificationAlgorithm(checksName ? "HTTPS" : "");
          socket.setSSLParameters(parameters);
          return socket;
        });
  }

  static Header header(ByteArrayInputStream in) throws IOException {
    Header header = new Header();
    header.setTimestamp(in.readLong(4) * 1000);
    header.code = in.readInteger(1);
    EventType type = EventType.byEventNumber(header.code);
    header.setEventType(
        type == EventType.FORMAT_DESCRIPTION || type == EventType.ROTATE
            ? type
            : EventType.UNKNOWN);
    header.setServerId(in.readLong(4));
    header.setEventLength(in.readLong(4));
    header.setNextPosition(in.readLong(4));
    header.setFlags(in.readInteger(2));
    return header;
  }

  /** A slow destination holds the reader back for longer than the server waits by default. */
  @Override
  protected void setupConnection() throws IOException {
    execute("SET " + SessionDefaults.NO_ROW_LIMITS);
    super.setupConnection();
    execute("SET net_write_timeout = 3600");
  }

  /** At the client's own level of 1, any XA transaction on the server ends the stream. */
  @Override
  protected void requestBinaryLogStreamMaria(long serverId) throws IOException {
    execute("SET @mariadb_slave_capability = 4");
    channel.write(new DumpBinaryLogCommand(serverId, getBinlogFilename(), getBinlogPosition()));
  }

  private void execute(String statement) throws IOException {
    channel.write(new QueryCommand(statement));
    checkError(channel.read());
  }

  /** A certificate is checked against the address's name, which must not come from DNS. */
  private static final class NamedSocket extends Socket {
    @Override
    public void connect(SocketAddress server, int timeout) throws IOException {
      InetSocketAddress address = (InetSocketAddress) server;
      if (address.isUnresolved()) {
        throw new UnknownHostException(address.getHostString());
      }
      InetAddress named =
          InetAddress.getByAddress(address.getHostString(), address.getAddress().getAddress());
      super.connect(new InetSocketAddress(named, address.getPort()), timeout);
    }
  }
}
