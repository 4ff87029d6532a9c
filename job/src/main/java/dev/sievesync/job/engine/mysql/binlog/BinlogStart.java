package dev.sievesync.job.engine.mysql.binlog;

import dev.sievesync.job.engine.jdbc.Sql;
import dev.sievesync.job.engine.mysql.MySqlSource;
import dev.sievesync.job.engine.mysql.binlog.BinlogListing.BinlogFile;
import dev.sievesync.job.engine.source.LogPosition;
import dev.sievesync.udf.problem.BadInputException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Finds the position that {@code startFrom} names: a file and position, or a GTID set. */
record BinlogStart(MySqlSource source, Connection connection, String typed) {
  private static final Pattern FILE_AND_POSITION =
      Pattern.compile("(.+\\.\\d+)\\s*:\\s*(\\d{1,18})");
  private static final String MARIADB_GTID = "\\d{1,10}-\\d{1,10}-\\d{1,18}";
  private static final String MYSQL_GTIDS =
      "\\p{XDigit}{8}(-\\p{XDigit}{4}){3}-\\p{XDigit}{12}((:[a-z_]\\w{0,31})?:\\d{1,18}(-\\d{1,18})?)++";
  private static final Set<String> OUTSIDE_TRANSACTIONS =
      Set.of(
          "Format_desc",
          "Start_encryption",
          "Gtid_list",
          "Previous_gtids",
          "Binlog_checkpoint",
          "Rotate",
          "Stop");

  LogPosition position() throws SQLException {
    if (!Sql.exists(connection, "SELECT 1 FROM DUAL WHERE @@log_bin")) {
      throw refused("the server keeps no binlog. Turn it on, then take a new dump");
    }
    String server = BinlogLocator.server(connection);
    BinlogListing binlog = BinlogListing.of(source, connection);
    Matcher parts = FILE_AND_POSITION.matcher(typed);
    if (parts.matches()) {
      long offset = Long.parseLong(parts.group(2));
      requireBoundary(binlog, parts.group(1), offset);
      return new LogPosition(server, parts.group(1), offset);
    }
    Gtids.Flavor flavor = Gtids.Flavor.of(connection);
    return new GtidSearch(binlog, flavor)
        .find(gtids(flavor))
        .map(
            found ->
                new LogPosition(server, found.gtidPosition().file(), found.gtidPosition().offset()))
        .orElseThrow(
            () ->
                refused(
                    "no place in the binlog has exactly these transactions before it. They are"
                        + " purged, incomplete or another server's. Give the dump's whole GTID set,"
                        + " or take a new dump"));
  }

  private Gtids gtids(Gtids.Flavor flavor) {
    boolean mariaDb = flavor == Gtids.Flavor.MARIADB;
    String text = typed.replaceAll("\\s", "").toLowerCase(Locale.ROOT);
    if (!Stream.of(text.split(",", -1))
        .allMatch(part -> part.matches(mariaDb ? MARIADB_GTID : MYSQL_GTIDS))) {
      throw refused(
          "this is no place in a binlog. Write a file and position, such as binlog.000042:1337, or"
              + " a GTID set, such as "
              + (mariaDb ? "0-1-100" : "3e11fa47-71ca-11e1-9e33-c80aa9429562:1-100"));
    }
    return flavor.parse(text);
  }

  private void requireBoundary(BinlogListing binlog, String name, long offset) throws SQLException {
    List<BinlogFile> files = binlog.files();
    BinlogFile file =
        files.stream()
            .filter(each -> each.name().equals(name))
            .findFirst()
            .orElseThrow(
                () ->
                    refused(
                        "the server has no such file, only %s to %s. Correct the name or, if it was purged, take a new dump"
                            .formatted(files.get(0).name(), files.get(files.size() - 1).name())));
    AtomicBoolean found = new AtomicBoolean(offset == file.size());
    if (offset < file.size()) {
      binlog.visit(
          file,
          entry -> {
            found.set(
                entry.offset() == offset
                    && (GtidSearch.TRANSACTION_STARTS.contains(entry.type())
                        || OUTSIDE_TRANSACTIONS.contains(entry.type())));
            return entry.offset() < offset;
          });
    }
    if (!found.get()) {
      throw refused(
          "the position is %s. Give the one that the dump recorded"
              .formatted(
                  offset > file.size() ? "past the file's end" : "not between two transactions"));
    }
  }

  private BadInputException refused(String why) {
    return new BadInputException("startFrom %s: %s.".formatted(typed, why));
  }
}
