package dev.sievesync.job.engine.mysql.binlog;

import dev.sievesync.job.engine.jdbc.LiftedTimeout;
import dev.sievesync.job.engine.jdbc.Sql;
import dev.sievesync.job.engine.mysql.MySqlSource;
import dev.sievesync.job.engine.mysql.binlog.BinlogContext.GtidPosition;
import dev.sievesync.job.engine.source.LogPosition;
import dev.sievesync.udf.problem.CannotContinueException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.function.Supplier;

/** Finds a saved position in the binlog of the server that the URL leads to now. */
final class BinlogLocator {
  static final String ANOTHER_LOG =
      "the server's binlog is not the one that the job read. It was reset or restored, or another"
          + " server has the same server_id";

  private final MySqlSource source;
  private final Connection connection;
  private final Gtids.Flavor flavor;

  BinlogLocator(MySqlSource source, Connection connection) throws SQLException {
    this.source = source;
    this.connection = connection;
    this.flavor = Gtids.Flavor.of(connection);
  }

  /** MariaDB has no server_uuid. */
  static String server(Connection connection) throws SQLException {
    return Sql.string(
        connection,
        Gtids.Flavor.of(connection) == Gtids.Flavor.MARIADB
            ? "SELECT @@server_id"
            : "SELECT @@server_uuid");
  }

  /** The same position, with the GTIDs before it. */
  LogPosition withGtids(LogPosition position) throws SQLException {
    Gtids gtids;
    if (flavor == Gtids.Flavor.MARIADB) {
      gtids = mariaDbGtids(position.file(), position.offset());
    } else if (Sql.exists(
        connection, "SHOW VARIABLES WHERE Variable_name = 'gtid_mode' AND Value = 'ON'")) {
      gtids =
          new GtidSearch(BinlogListing.of(source, connection), flavor)
              .before(position.file(), position.offset());
    } else {
      gtids = new Gtids.Unknown();
    }
    return new BinlogContext(0, gtids.text(), "", null)
        .at(position.server(), position.file(), position.offset());
  }

  /**
   * The server reads the file up to the offset. Unknown if no event starts there, or if an earlier
   * one is larger than max_allowed_packet, as that of an update to a large row can be.
   */
  private Gtids mariaDbGtids(String file, long offset) throws SQLException {
    try (LiftedTimeout unused = new LiftedTimeout(connection)) {
      return flavor.parse(
          Sql.string(connection, "SELECT COALESCE(BINLOG_GTID_POS(?, ?), '?')", file, offset));
    }
  }

  LogPosition locate(LogPosition saved) throws SQLException {
    String server = server(connection);
    if (!server.equals(saved.server())) {
      return translate(saved, server, new GtidSearch(BinlogListing.of(source, connection), flavor));
    }
    requireFiles(saved);
    BinlogContext context = BinlogContext.of(saved);
    Gtids gtids = flavor.parse(context.gtids());
    if (gtids instanceof Gtids.Domains) {
      Gtids stated = mariaDbGtids(saved.file(), saved.offset());
      // Where the server cannot say, the reader still knows the file by the time it was begun.
      boolean leftToReader = stated instanceof Gtids.Unknown && context.created() != 0;
      if (!leftToReader && !gtids.isSameAs(stated)) {
        throw Binlog.lost(saved, ANOTHER_LOG);
      }
    }
    // A position that was saved with no GTIDs can have them by now, and a failover needs them.
    if (gtids instanceof Gtids.Unknown
        && flavor == Gtids.Flavor.MYSQL
        && context.prepared() == null) {
      return new BinlogContext(
              context.created(), BinlogContext.of(withGtids(saved)).gtids(), context.begun(), null)
          .at(server, saved.file(), saved.offset());
    }
    return saved;
  }

  /** Throws unless the server still lists the files that reading from a position needs. */
  void requireFiles(LogPosition saved) throws SQLException {
    String server = saved.server();
    BinlogListing binlog = BinlogListing.of(source, connection);
    GtidPosition start = BinlogContext.start(saved);
    LogPosition oldest = new LogPosition(server, binlog.files().get(0).name(), 0);
    if (oldest.compareTo(new LogPosition(server, start.file(), start.offset())) > 0) {
      throw Binlog.lost(
          saved,
          "the server has purged %s. Keep binlogs for longer than the job may be stopped, or an XA transaction stay prepared"
              .formatted(start.file()));
    }
    boolean held =
        binlog.files().stream()
            .anyMatch(file -> file.name().equals(saved.file()) && file.size() >= saved.offset());
    if (!held) {
      throw Binlog.lost(saved, ANOTHER_LOG);
    }
  }

  static LogPosition translate(LogPosition saved, String server, GtidSearch search)
      throws SQLException {
    BinlogContext context = BinlogContext.of(saved);
    String moved =
        "it belongs to the server %s, and the URL now leads to %s"
            .formatted(saved.server(), server);
    Gtids gtids = search.flavor().parse(context.gtids());
    // Every server's binlog starts with an empty set, so finding that does not show that this
    // server has the job's history.
    if (gtids instanceof Gtids.Unknown || context.gtids().isEmpty()) {
      throw Binlog.lost(saved, moved + ", and the job has no GTIDs to find its place by");
    }
    Supplier<CannotContinueException> lacking =
        () ->
            Binlog.lost(
                saved,
                "%s, whose binlog lacks transactions that the job has read, or has others among them (GTIDs %s). If it is a replica with log_slave_updates that is still catching up, run the job again once it has"
                    .formatted(moved, (context.gtids() + " " + context.begun()).strip()));
    GtidSearch.Found found = search.find(gtids).orElseThrow(lacking);
    if (!context.begun().isEmpty() && !context.begun().equals(found.next())) {
      throw lacking.get();
    }
    GtidPosition prepared = context.prepared();
    if (prepared != null) {
      prepared =
          search.find(search.flavor().parse(prepared.gtids())).orElseThrow(lacking).gtidPosition();
    }
    return new BinlogContext(0, context.gtids(), context.begun(), prepared)
        .at(server, found.gtidPosition().file(), found.gtidPosition().offset());
  }
}
