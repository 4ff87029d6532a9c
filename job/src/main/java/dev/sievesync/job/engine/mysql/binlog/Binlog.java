package dev.sievesync.job.engine.mysql.binlog;

import dev.sievesync.job.engine.jdbc.Sql;
import dev.sievesync.job.engine.mysql.MySqlDatabase;
import dev.sievesync.job.engine.mysql.MySqlErrors;
import dev.sievesync.job.engine.mysql.MySqlSource;
import dev.sievesync.job.engine.mysql.ReplicaCheck;
import dev.sievesync.job.engine.source.ChangeLog;
import dev.sievesync.job.engine.source.Drift;
import dev.sievesync.job.engine.source.LogEnd;
import dev.sievesync.job.engine.source.LogPosition;
import dev.sievesync.job.engine.source.LogReader;
import dev.sievesync.job.engine.source.LoggedTable;
import dev.sievesync.job.engine.source.Trace;
import dev.sievesync.udf.problem.CannotContinueException;
import dev.sievesync.udf.problem.Problems;
import dev.sievesync.udf.row.TableName;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** A server's binary log. Reading it leaves no bookkeeping on the server. */
public final class Binlog implements ChangeLog {
  private static final long serialVersionUID = 1L;
  private static final long POLL_MILLIS = 20;

  private final MySqlSource source;
  private final List<LoggedTable> tables;

  public Binlog(MySqlSource source, List<LoggedTable> tables) {
    this.source = source;
    this.tables = tables;
  }

  @Override
  public void check(Connection connection, Stage stage, Problems problems) throws SQLException {
    new BinlogChecks(source, connection, problems).run(tables, stage);
  }

  @Override
  public void checkTables(Connection connection, Problems problems) throws SQLException {
    new BinlogChecks(source, connection, problems).runForTables(tables);
  }

  @Override
  public List<String> notes(Connection connection) throws SQLException {
    return Stream.concat(
            BinlogRetention.of(connection, BinlogChecks.variables(connection)).stream()
                .map(BinlogRetention.Finding::text),
            XaRecovery.obstacles(connection).stream())
        .toList();
  }

  @Override
  public LogPosition create(Consumer<String> notices) throws SQLException, InterruptedException {
    try (Connection connection = source.connect()) {
      return new BinlogLocator(source, connection).withGtids(visible(connection, notices));
    }
  }

  @Override
  public String checkStart(Connection connection, String startFrom) throws SQLException {
    BinlogStart start = new BinlogStart(source, connection, startFrom);
    LogPosition position = start.position();
    new BinlogBacklog(source, connection, tables).check(position);
    return "The job starts at %s:%d, and takes the destination's rows for the source's at that place."
        .formatted(position.file(), position.offset());
  }

  @Override
  public LogPosition createAt(String startFrom) throws SQLException {
    try (Connection connection = source.connect()) {
      return new BinlogLocator(source, connection)
          .withGtids(new BinlogStart(source, connection, startFrom).position());
    }
  }

  @Override
  public long retainedBytes(Connection connection, LogPosition from) throws SQLException {
    BinlogContext.GtidPosition start = BinlogContext.start(from);
    LogPosition first = new LogPosition("", start.file(), 0);
    return Sql.list(
            connection,
            "SHOW BINARY LOGS",
            row -> new LogPosition("", row.getString(1), row.getLong(2)))
        .stream()
        .filter(end -> end.compareTo(first) >= 0)
        .mapToLong(
            end ->
                Math.max(0, end.offset() - (end.file().equals(start.file()) ? start.offset() : 0)))
        .sum();
  }

  /** Reading never starts at this position, so it needs no GTIDs. */
  @Override
  public LogPosition revise() throws SQLException {
    try (Connection connection = source.connect()) {
      // A copy has to wait for prepared XA transactions. This throws if the user may not list them,
      // which refuses the copy before it is recorded.
      XaRecovery.prepared(connection);
      return end(connection);
    }
  }

  @Override
  public void awaitVisible(Consumer<String> notices) throws SQLException, InterruptedException {
    LogPosition end = end();
    while (visible(notices).compareTo(end) < 0) {
      Thread.sleep(POLL_MILLIS);
    }
  }

  /** A position such that every later query sees all changes before it. */
  LogPosition visible(Consumer<String> notices) throws SQLException, InterruptedException {
    try (Connection connection = source.connect()) {
      return visible(connection, notices);
    }
  }

  @Override
  public List<TableName> alteredSincePlanned() throws SQLException {
    if (tables.isEmpty()) {
      return List.of();
    }
    try (Connection connection = source.connect()) {
      return LoggedTable.alteredAmong(tables, source.catalog(connection));
    }
  }

  private LogPosition visible(Connection connection, Consumer<String> notices)
      throws SQLException, InterruptedException {
    LogPosition position;
    if (MySqlDatabase.isMariaDb(connection)) {
      position = MySqlSnapshots.beginOnMariaDb(connection, BinlogLocator.server(connection));
      Sql.execute(connection, "COMMIT");
    } else {
      position = end(connection);
      InvisibleCommits.await(source, connection, position, notices);
    }
    XaRecovery.awaitPrepared(connection, notices);
    return position;
  }

  @Override
  public LogPosition end() throws SQLException {
    try (Connection connection = source.connect()) {
      return end(connection);
    }
  }

  @Override
  public LogEnd peekEnd(Connection connection) throws SQLException {
    return new LogEnd(
        endOffset(connection),
        Long.parseLong(Sql.string(connection, "SELECT FLOOR(UNIX_TIMESTAMP(NOW(3)) * 1000)")));
  }

  public static LogPosition end(Connection connection) throws SQLException {
    String server = BinlogLocator.server(connection);
    LogPosition end = endOffset(connection);
    return new LogPosition(server, end.file(), end.offset());
  }

  /** The end without the server's name, in one round trip. */
  static LogPosition endOffset(Connection connection) throws SQLException {
    return status(
        connection, row -> new LogPosition("", row.getString("File"), row.getLong("Position")));
  }

  /** MySQL 8.4 renamed the statement. A proxy may state another version than its server's. */
  static <T> T status(Connection connection, Sql.RowMapper<T> mapper) throws SQLException {
    List<String> names = new ArrayList<>(List.of("SHOW MASTER STATUS", "SHOW BINARY LOG STATUS"));
    DatabaseMetaData server = connection.getMetaData();
    if (!MySqlDatabase.isMariaDb(connection)
        && server.getDatabaseMajorVersion() * 100 + server.getDatabaseMinorVersion() >= 804) {
      Collections.reverse(names);
    }
    try {
      return Sql.list(connection, names.get(0), mapper).get(0);
    } catch (SQLException e) {
      if (e.getErrorCode() != MySqlErrors.SYNTAX_ERROR) {
        throw e;
      }
      return Sql.list(connection, names.get(1), mapper).get(0);
    }
  }

  /**
   * The binlog holds DDL, so the reader meets every alteration. But anything can happen to a table
   * unlogged once the server has become a replica that does not log what it applies.
   */
  @Override
  public Drift drift(Connection connection) throws SQLException {
    List<TableName> all = tables.stream().map(table -> table.schema().name()).toList();
    return ReplicaCheck.of(connection) == ReplicaCheck.State.RUNNING
        ? new Drift(all, all, Map.of(), List.of())
        : Drift.NONE;
  }

  @Override
  public List<Trace> trace(List<Trace.Question> questions, LogPosition passed, boolean halted)
      throws SQLException {
    if (!halted && questions.stream().noneMatch(Trace.Question::differs)) {
      return Collections.nCopies(questions.size(), Trace.UNTOUCHED);
    }
    try (Connection connection = source.connect()) {
      return new BinlogTracer(source, connection).trace(questions, passed);
    }
  }

  @Override
  public LogPosition locate(LogPosition saved) throws SQLException {
    try (Connection connection = source.connect()) {
      return new BinlogLocator(source, connection).locate(saved);
    }
  }

  static CannotContinueException lost(LogPosition position, String cause) {
    return new CannotContinueException(
        "source: the binlog cannot be read from %s:%d: %s. To copy again, run `sievesync drop`, then run the job with `existing: replace`."
            .formatted(position.file(), position.offset(), cause));
  }

  @Override
  public LogReader reader(LogPosition from, List<LogPosition> since) {
    return new BinlogReader(source, tables, from, since);
  }

  @Override
  public List<String> drop() {
    return List.of();
  }
}
