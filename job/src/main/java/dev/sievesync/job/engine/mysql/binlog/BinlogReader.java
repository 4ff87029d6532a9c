package dev.sievesync.job.engine.mysql.binlog;

import com.github.shyiko.mysql.binlog.network.AuthenticationException;
import com.github.shyiko.mysql.binlog.network.ServerException;
import dev.sievesync.job.engine.mysql.MySqlSource;
import dev.sievesync.job.engine.mysql.binlog.values.BinlogCharsets;
import dev.sievesync.job.engine.source.LogPosition;
import dev.sievesync.job.engine.source.LogReader;
import dev.sievesync.job.engine.source.LogScope;
import dev.sievesync.job.engine.source.LoggedTable;
import dev.sievesync.udf.problem.CannotContinueException;
import java.security.cert.CertificateException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Follows the binlog from a position, for the changes of some tables. */
final class BinlogReader implements LogReader {
  private static final int CANNOT_READ_BINLOG = 1236;

  /** A wrong login, and a missing privilege. */
  private static final Set<Integer> REFUSED = Set.of(1045, 1227);

  private final MySqlSource source;
  private final List<LoggedTable> tables;
  private final LogPosition from;
  private final List<LogPosition> since;
  private final BinlogDump dump;

  BinlogReader(
      MySqlSource source, List<LoggedTable> tables, LogPosition from, List<LogPosition> since) {
    this.since = since;
    this.source = source;
    this.tables = tables;
    this.from = from;
    this.dump = new BinlogDump(source);
  }

  @Override
  public void run(Listener listener) throws Exception {
    run(listener, null);
  }

  /**
   * {@code statements}, if given, takes them in place of the tables' own {@link LoggedStatements}.
   */
  void run(Listener listener, BinlogEvents.@Nullable Statements statements) throws Exception {
    BinlogContext.GtidPosition start = BinlogContext.start(from);
    try (Connection connection = source.connect();
        BinlogCharsets charsets = new BinlogCharsets(source)) {
      requireSameServer(connection);
      LogScope scope = new LogScope(tables, since, from, listener);
      BinlogEvents events =
          new BinlogEvents(
              from,
              Gtids.Flavor.of(connection),
              scope,
              new BinlogTables(source, connection, scope, charsets),
              statements != null ? statements : new LoggedStatements(source, connection, scope),
              new UnlistedXa(source, scope, new LogPosition("", start.file(), start.offset())),
              listener);
      dump.read(start.file(), start.offset(), events::accept);
    } catch (Exception e) {
      throw explained(e);
    }
  }

  /** The next attempt locates the position on a server that has taken over since this one did. */
  private void requireSameServer(Connection connection) throws SQLException {
    BinlogLocator locator = new BinlogLocator(source, connection);
    if (!BinlogLocator.server(connection).equals(from.server())) {
      locator.locate(from);
      throw new SQLException("The source's URL now leads to another server", "08006");
    }
    locator.requireFiles(from);
  }

  /** The client reports a refusal as an IOException, which would be retried. */
  private Exception explained(Exception failure) {
    for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
      int code = cause instanceof ServerException server ? server.getErrorCode() : 0;
      if (code == CANNOT_READ_BINLOG) {
        return Binlog.lost(from, String.valueOf(cause.getMessage()));
      }
      if (code == 0 && cause instanceof AuthenticationException) {
        return new CannotContinueException(
            source.endpoint()
                + ": the binlog connection cannot log in: "
                + cause.getMessage()
                + ". Give the user the login plugin caching_sha2_password, or on MariaDB"
                + " mysql_native_password.",
            failure);
      }
      if (REFUSED.contains(code) || cause instanceof CertificateException) {
        return new CannotContinueException(
            source.endpoint()
                + ": the binlog connection was refused: "
                + cause.getMessage()
                + ". Check the user's privileges and the TLS options.",
            failure);
      }
    }
    return failure;
  }

  /** The server keeps binlogs by age alone. */
  @Override
  public void acknowledge(LogPosition position) {}

  @Override
  public void stop() {
    dump.stop();
  }
}
