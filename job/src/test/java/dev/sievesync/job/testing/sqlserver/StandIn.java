package dev.sievesync.job.testing.sqlserver;

import dev.sievesync.job.demo.ThrowawayServer;
import dev.sievesync.job.engine.jdbc.Sql;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Stands in for SQL Server: it speaks its protocol to Microsoft's driver, and runs the statements
 * on H2 in MSSQLServer mode. {@link Rewrites}, {@link H2Session} and {@code sys.sql} hold all that
 * H2 is helped with.
 */
public final class StandIn extends ThrowawayServer {
  /** Any other user has no permission. */
  static final String ADMINISTRATOR = "sa";

  /** Whether each has READ_COMMITTED_SNAPSHOT, by name. H2 always reads that way. */
  final Map<String, Boolean> databases = new ConcurrentHashMap<>();

  /** The holder of each application lock. */
  final Map<String, H2Session> locks = new ConcurrentHashMap<>();

  private final ServerSocket listener =
      new ServerSocket(port, 100, InetAddress.getLoopbackAddress());

  StandIn() throws IOException, SQLException {
    super("sqlserver");
    createDatabase("master");
    inBackground(
        () -> {
          while (true) {
            Socket socket = listener.accept();
            inBackground(
                () -> {
                  try (socket) {
                    new TdsSession(this, socket).serve();
                  } catch (IOException gone) {
                    // A client ends its session by closing the socket.
                  }
                  return null;
                });
          }
        });
  }

  private static void inBackground(Callable<?> task) {
    Thread thread =
        new Thread(
            () -> {
              try {
                task.call();
              } catch (Exception e) {
                throw new IllegalStateException(e);
              }
            },
            "stand-in");
    thread.setDaemon(true);
    thread.start();
  }

  void createDatabase(String name) throws SQLException {
    try (Connection connection = openH2(name)) {
      Sql.execute(
          connection, "RUNSCRIPT FROM 'classpath:/dev/sievesync/job/testing/sqlserver/sys.sql'");
    }
    databases.put(name, false);
  }

  Connection openH2(String database) throws SQLException {
    return DriverManager.getConnection(
        "jdbc:h2:mem:"
            + database
            + ";MODE=MSSQLServer;DB_CLOSE_DELAY=-1;DATABASE_TO_UPPER=FALSE;CASE_INSENSITIVE_IDENTIFIERS=TRUE;NON_KEYWORDS=DAY,VALUE;LOCK_TIMEOUT=600000;TIME"
            + " ZONE=UTC;QUERY_CACHE_SIZE=32");
  }

  @Override
  public String url(String database) {
    return "jdbc:sqlserver://127.0.0.1:" + port + ";encrypt=false;databaseName=" + database;
  }

  @Override
  public String user() {
    return ADMINISTRATOR;
  }

  @Override
  protected List<String> serverCommand() {
    throw new UnsupportedOperationException("The stand-in runs in this process");
  }

  @Override
  protected String stopSignal() {
    throw new UnsupportedOperationException("The stand-in runs in this process");
  }
}
