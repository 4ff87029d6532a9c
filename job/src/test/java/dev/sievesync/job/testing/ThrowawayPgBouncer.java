package dev.sievesync.job.testing;

import dev.sievesync.job.demo.ThrowawayServer;
import java.io.IOException;
import java.nio.file.Files;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.List;

/** A PgBouncer in front of a side's server, for that server's administrator. */
public final class ThrowawayPgBouncer extends ThrowawayServer {
  private final ThrowawayServer server;

  /** {@code settings} are lines of its configuration. */
  public ThrowawayPgBouncer(Side side, String... settings) throws Exception {
    super("pgbouncer");
    server = side.server;
    Files.writeString(
        folder.resolve("users.txt"), "\"%s\" \"%s\"\n".formatted(server.user(), server.password()));
    Files.writeString(
        folder.resolve("pgbouncer.ini"),
        """
        [databases]
        * = host=127.0.0.1 port=%d
        [pgbouncer]
        listen_addr = 127.0.0.1
        listen_port = %d
        unix_socket_dir =
        auth_type = md5
        auth_file = users.txt
        %s
        """
            .formatted(server.port(), port, String.join("\n", settings)));
    launch();
  }

  @Override
  protected List<String> serverCommand() throws IOException {
    return List.of(program("pgbouncer").toString(), "pgbouncer.ini");
  }

  @Override
  protected String stopSignal() {
    return "TERM";
  }

  @Override
  public String url(String database) {
    return server.url(database).replace(":" + server.port(), ":" + port);
  }

  @Override
  public String user() {
    return server.user();
  }

  @Override
  public String password() {
    return server.password();
  }

  @Override
  public Connection connect(String database) throws SQLException {
    return DriverManager.getConnection(url(database), user(), password());
  }
}
