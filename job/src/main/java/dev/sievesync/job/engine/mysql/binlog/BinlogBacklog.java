package dev.sievesync.job.engine.mysql.binlog;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.sievesync.job.engine.mysql.MySqlDatabase;
import dev.sievesync.job.engine.mysql.MySqlSource;
import dev.sievesync.job.engine.mysql.binlog.statements.BinlogStatement;
import dev.sievesync.job.engine.source.LogPosition;
import dev.sievesync.job.engine.source.LoggedTable;
import dev.sievesync.udf.problem.Problems;
import dev.sievesync.udf.row.TableName;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;

/**
 * Looks through the binlog after a past position for what a reader would meet too late: it decodes
 * rows by today's columns, and never sees those of an XA transaction that was prepared earlier.
 */
final class BinlogBacklog {
  private final MySqlSource source;
  private final Connection connection;
  private final List<LoggedTable> tables;
  private final UnaryOperator<String> fold;
  private final Problems problems = new Problems();
  private final Set<String> logged = new HashSet<>();
  private final Set<String> preparedEarlier = new TreeSet<>();

  BinlogBacklog(MySqlSource source, Connection connection, List<LoggedTable> tables)
      throws SQLException {
    this.source = source;
    this.connection = connection;
    this.tables = tables;
    this.fold = MySqlDatabase.tableNameFolding(connection);
  }

  void check(LogPosition from) throws SQLException {
    preparedEarlier.addAll(XaRecovery.prepared(connection));
    BinlogListing.visitBetween(
        source,
        connection,
        from,
        Binlog.endOffset(connection),
        (file, entry) -> {
          Matcher xa = XaRecovery.LOGGED.matcher(entry.info());
          if (xa.matches()) {
            checkXa(xa.group(1), xa.group(2));
          } else {
            entry.statement(fold).ifPresent(this::checkStatement);
          }
        });
    preparedEarlier.forEach(this::refusePrepared);
    problems.throwIfAny();
  }

  private void checkXa(String verb, String xid) {
    if (verb.equals("END")) {
      logged.add(xid);
      preparedEarlier.remove(xid);
    } else if (!logged.remove(xid)) {
      refusePrepared(xid);
    }
  }

  private void checkStatement(BinlogStatement statement) {
    boolean mayHitAnyNonAscii =
        statement.tokens().word(0).matches("ALTER|TRUNCATE|DROP|RENAME")
            && statement.tokens().hasGarbledName();
    for (LoggedTable table : tables) {
      TableName name = table.schema().name();
      statement
          .effectOn(new TableName("", fold.apply(name.namespace()), fold.apply(name.name())))
          .or(
              () ->
                  Optional.of(
                          "a table whose name the binlog's listing cannot spell was altered, which"
                              + " may be this one")
                      .filter(
                          unused ->
                              mayHitAnyNonAscii
                                  && !US_ASCII
                                      .newEncoder()
                                      .canEncode(name.namespace() + name.name())))
          .ifPresent(
              effect ->
                  problems.add(
                      "%s: after startFrom, %s. Take a new dump, or let the job copy."
                          .formatted(name, effect)));
    }
  }

  private void refusePrepared(String xid) {
    problems.add(
        "startFrom: the XA transaction %s was prepared before it and not committed by then, so its rows are neither in the dump nor after it. Take a new dump once it has ended."
            .formatted(xid));
  }
}
