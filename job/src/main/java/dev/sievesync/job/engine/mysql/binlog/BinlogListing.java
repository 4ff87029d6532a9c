package dev.sievesync.job.engine.mysql.binlog;

import static java.util.Objects.requireNonNullElse;

import com.mysql.cj.conf.PropertyKey;
import com.mysql.cj.conf.RuntimeProperty;
import com.mysql.cj.jdbc.JdbcConnection;
import dev.sievesync.job.engine.jdbc.Sql;
import dev.sievesync.job.engine.mysql.MySqlSource;
import dev.sievesync.job.engine.mysql.binlog.statements.BinlogStatement;
import dev.sievesync.job.engine.source.LogPosition;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;

/** A server's binlog as its SHOW statements list it, up to where it ended at one moment. */
public interface BinlogListing {
  record BinlogFile(String name, long size) {}

  /** An event inside a compressed transaction has the offset of the event that holds it. */
  record Entry(long offset, String type, String info) {
    /** Empty unless it is a Query event. {@code fold} gives names the server's letter case. */
    Optional<BinlogStatement> statement(UnaryOperator<String> fold) {
      return type.startsWith("Query") ? BinlogStatement.listed(info, fold) : Optional.empty();
    }
  }

  /** The oldest first. */
  List<BinlogFile> files();

  /** Shows a file's events in order for as long as the visitor returns true. */
  void visit(BinlogFile file, Predicate<Entry> visitor) throws SQLException;

  static BinlogListing of(MySqlSource source, Connection connection) throws SQLException {
    LogPosition end = Binlog.end(connection);
    List<BinlogFile> files = new ArrayList<>();
    for (BinlogFile file :
        Sql.list(
            connection,
            "SHOW BINARY LOGS",
            row -> new BinlogFile(row.getString(1), row.getLong(2)))) {
      if (file.name().equals(end.file())) {
        files.add(new BinlogFile(end.file(), end.offset()));
        break;
      }
      files.add(file);
    }
    return new Shown(source, connection, files);
  }

  /** Shows each event from one position to a later one, with its file's name. */
  static void visitBetween(
      MySqlSource source,
      Connection connection,
      LogPosition from,
      LogPosition to,
      BiConsumer<String, Entry> visitor)
      throws SQLException {
    List<BinlogFile> files =
        from.file().equals(to.file())
            ? List.of(new BinlogFile(to.file(), to.offset()))
            : of(source, connection).files();
    for (BinlogFile file : files) {
      if (new LogPosition("", file.name(), file.size()).compareTo(from) > 0
          && new LogPosition("", file.name(), 0).compareTo(to) < 0) {
        new Shown(source, connection, files)
            .visit(
                file.name().equals(to.file()) ? new BinlogFile(to.file(), to.offset()) : file,
                file.name().equals(from.file()) ? from.offset() : Shown.FIRST_OFFSET,
                entry -> {
                  visitor.accept(file.name(), entry);
                  return true;
                });
      }
    }
  }

  /** Asks for a page at a time, as the driver would read an unwanted result to its end. */
  record Shown(MySqlSource source, Connection connection, List<BinlogFile> files)
      implements BinlogListing {
    private static final int PAGE = 2_000;
    private static final long FIRST_OFFSET = 4;
    private static final int LISTING_FAILED = 1220;

    @Override
    public void visit(BinlogFile file, Predicate<Entry> visitor) throws SQLException {
      visit(file, FIRST_OFFSET, visitor);
    }

    private void visit(BinlogFile file, long from, Predicate<Entry> visitor) throws SQLException {
      // The driver takes max_allowed_packet for its own limit, but a statement that just fitted is
      // listed in a row that is larger.
      RuntimeProperty<Integer> limit =
          connection
              .unwrap(JdbcConnection.class)
              .getPropertySet()
              .getIntegerProperty(PropertyKey.maxAllowedPacket);
      int usual = limit.getValue();
      limit.setValue(Integer.MAX_VALUE);
      try {
        for (long offset = from; offset < file.size(); ) {
          offset = showSome(file, offset, visitor);
        }
      } finally {
        limit.setValue(usual);
      }
    }

    /** It gets as far as the first {@link OversizedEvent}, and returns where to go on. */
    private long showSome(BinlogFile file, long from, Predicate<Entry> visitor)
        throws SQLException {
      long next = from;
      try (PreparedStatement page =
          connection.prepareStatement("SHOW BINLOG EVENTS IN ? FROM ? LIMIT ?, ?")) {
        // An event can hold a statement of any length, so they are taken one by one.
        page.setFetchSize(Integer.MIN_VALUE);
        page.setString(1, file.name());
        long offset = from;
        long seenAtOffset = 0;
        for (long lacking = 0; lacking == 0; ) {
          // A page inside a compressed transaction unpacks it from its start, so those pages grow.
          lacking = Math.max(PAGE, seenAtOffset);
          page.setLong(2, offset);
          page.setLong(3, seenAtOffset);
          page.setLong(4, lacking);
          try (ResultSet rows = page.executeQuery()) {
            for (; rows.next(); lacking--) {
              // The events inside such a transaction are listed at its end, with no length.
              if (rows.getLong("Pos") != rows.getLong("End_log_pos")) {
                offset = rows.getLong("Pos");
                seenAtOffset = 0;
              }
              seenAtOffset++;
              String info = requireNonNullElse(rows.getString("Info"), "");
              boolean stops =
                  offset >= file.size()
                      || !visitor.test(new Entry(offset, rows.getString("Event_type"), info));
              next = stops ? file.size() : rows.getLong("End_log_pos");
              if (stops) {
                // After a failure in its own close(), the driver takes the result for still open.
                while (rows.next()) {}
                return next;
              }
            }
          }
        }
        return file.size();
      } catch (SQLException e) {
        if (e.getErrorCode() != LISTING_FAILED) {
          throw e;
        }
        // The server also lists on past what is wanted, and fails at an event that is half written.
        return next >= file.size()
            ? next
            : OversizedEvent.visit(source, connection, file.name(), next, visitor)
                .orElseThrow(() -> e);
      }
    }
  }
}
