package dev.sievesync.job.engine.mysql.binlog;

import static java.util.Objects.requireNonNullElse;

import dev.sievesync.job.engine.mysql.binlog.BinlogContext.GtidPosition;
import dev.sievesync.job.engine.mysql.binlog.BinlogListing.BinlogFile;
import dev.sievesync.job.engine.mysql.binlog.BinlogListing.Entry;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Converts between positions in one server's binlog and the GTIDs before them. */
record GtidSearch(BinlogListing binlog, Gtids.Flavor flavor) {
  private static final Set<String> FILE_STARTS = Set.of("Gtid_list", "Previous_gtids");
  static final Set<String> TRANSACTION_STARTS =
      Set.of("Gtid", "Gtid_tagged_log_event", "Anonymous_Gtid");
  private static final Pattern GTID =
      Pattern.compile("GTID (\\d+-\\d+-\\d+)|GTID_NEXT= ?'([^']+)'");

  /** A position, and the GTID that follows it; empty if none does yet. */
  record Found(GtidPosition gtidPosition, String next) {}

  /** The position that exactly these transactions precede, if the binlog has one. */
  Optional<Found> find(Gtids wanted) throws SQLException {
    for (int i = binlog.files().size() - 1; i >= 0; i--) {
      BinlogFile file = binlog.files().get(i);
      Gtids start = startOf(file);
      if (start.isWithin(wanted)) {
        Walk walk = new Walk(start, gtids -> gtids.isWithin(wanted) && !wanted.isWithin(gtids));
        binlog.visit(file, walk::pass);
        Entry next = walk.stoppedAt;
        GtidPosition gtidPosition =
            new GtidPosition(
                file.name(), next == null ? file.size() : next.offset(), wanted.text());
        return walk.gtids.isSameAs(wanted)
            ? Optional.of(new Found(gtidPosition, next == null ? "" : gtid(next)))
            : Optional.empty();
      }
    }
    return Optional.empty();
  }

  /** The transactions before a position. */
  Gtids before(String file, long offset) throws SQLException {
    BinlogFile head = new BinlogFile(file, offset);
    Walk walk = new Walk(startOf(head), gtids -> true);
    binlog.visit(head, walk::pass);
    return walk.gtids;
  }

  private Gtids startOf(BinlogFile file) throws SQLException {
    List<String> lists = new ArrayList<>();
    binlog.visit(
        file,
        entry -> {
          if (FILE_STARTS.contains(entry.type())) {
            lists.add(entry.info().replaceAll("[\\[\\]\\s]", ""));
          }
          return lists.isEmpty() && !TRANSACTION_STARTS.contains(entry.type());
        });
    return lists.isEmpty() ? new Gtids.Unknown() : flavor.parse(lists.get(0));
  }

  private static String gtid(Entry entry) {
    Matcher gtid = GTID.matcher(entry.info());
    if (!gtid.find()) {
      throw new IllegalStateException("The server lists a GTID event as " + entry.info());
    }
    return requireNonNullElse(gtid.group(1), gtid.group(2));
  }

  /** Adds up transactions while a condition holds of those that it has. */
  private static final class Walk {
    private final Predicate<Gtids> goesOn;
    Gtids gtids;
    @Nullable Entry stoppedAt;

    Walk(Gtids start, Predicate<Gtids> goesOn) {
      this.gtids = start;
      this.goesOn = goesOn;
    }

    boolean pass(Entry entry) {
      if (!TRANSACTION_STARTS.contains(entry.type())) {
        return true;
      }
      if (!goesOn.test(gtids)) {
        stoppedAt = entry;
        return false;
      }
      gtids = gtids.plus(gtid(entry));
      return true;
    }
  }
}
