package dev.sievesync.job.engine.mysql.binlog;

import com.github.shyiko.mysql.binlog.GtidSet;
import dev.sievesync.job.engine.mysql.MySqlDatabase;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.SortedMap;
import java.util.StringJoiner;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The transactions that lie before a position in a binlog, by names that every server shares. */
sealed interface Gtids {
  /** The two servers' notations. */
  enum Flavor {
    MARIADB,
    MYSQL;

    static Flavor of(Connection connection) throws SQLException {
      return MySqlDatabase.isMariaDb(connection) ? MARIADB : MYSQL;
    }

    Gtids parse(String text) {
      if (this == MARIADB && text.matches("[-,\\d]*")) {
        Gtids all = new Domains(new TreeMap<>());
        for (String gtid : text.isEmpty() ? new String[0] : text.split(",", -1)) {
          all = all.plus(gtid);
        }
        return all;
      }
      return Intervals.parse(text);
    }
  }

  Gtids plus(String gtid);

  /** Whether a log can lead from these to {@code later}. */
  boolean isWithin(Gtids later);

  /** What {@link Flavor#parse} takes. */
  String text();

  default boolean isSameAs(Gtids other) {
    return isWithin(other) && other.isWithin(this);
  }

  /** MariaDB's: the last {@code domain-server-sequence} of each domain. */
  record Domains(SortedMap<String, String> last) implements Gtids {
    @Override
    public Gtids plus(String gtid) {
      SortedMap<String, String> next = new TreeMap<>(last);
      next.put(gtid.substring(0, gtid.indexOf('-')), gtid);
      return new Domains(next);
    }

    @Override
    public boolean isWithin(Gtids later) {
      return later instanceof Domains other
          && last.entrySet().stream()
              .allMatch(own -> leadsTo(own.getValue(), other.last.get(own.getKey())));
    }

    private static boolean leadsTo(String gtid, @Nullable String later) {
      return later != null
          && (gtid.equals(later) || Long.compareUnsigned(sequence(gtid), sequence(later)) < 0);
    }

    private static long sequence(String gtid) {
      return Long.parseUnsignedLong(gtid.substring(gtid.lastIndexOf('-') + 1));
    }

    @Override
    public String text() {
      return String.join(",", last.values());
    }
  }

  /**
   * MySQL's: every {@code uuid:number} and {@code uuid:tag:number}. Each tag counts by itself, and
   * the client's set knows no tags, so there a tag is part of a server's name: {@code uuid/tag}.
   */
  record Intervals(GtidSet set) implements Gtids {
    private static final Pattern SERVER = Pattern.compile("[-\\p{XDigit}]{36}:[-:\\w]+");
    private static final Pattern TAG = Pattern.compile(":([a-z_]\\w*)");

    /** A server is followed by its untagged numbers, then by each tag and that tag's numbers. */
    private static Gtids parse(String text) {
      StringJoiner renamed = new StringJoiner(",");
      for (String part : text.isEmpty() ? new String[0] : text.split(",", -1)) {
        String server = part.strip();
        if (!SERVER.matcher(server).matches()) {
          return new Unknown();
        }
        String uuid = server.substring(0, server.indexOf(':'));
        Stream.of(TAG.matcher(server).replaceAll("," + uuid + "/$1").split(",", -1))
            .filter(numbers -> !numbers.equals(uuid))
            .forEach(renamed::add);
      }
      return new Intervals(new GtidSet(renamed.toString()));
    }

    @Override
    public Gtids plus(String gtid) {
      if (!gtid.matches(".+:\\d+")) {
        return new Unknown();
      }
      GtidSet next = new GtidSet(set.toString());
      next.add(TAG.matcher(gtid).replaceFirst("/$1"));
      return new Intervals(next);
    }

    @Override
    public boolean isWithin(Gtids later) {
      return later instanceof Intervals other && set.isContainedWithin(other.set);
    }

    @Override
    public String text() {
      return set.toString().replace('/', ':');
    }
  }

  /** Some transaction had no GTID. It is within nothing, not even itself. */
  record Unknown() implements Gtids {
    @Override
    public Gtids plus(String gtid) {
      return this;
    }

    @Override
    public boolean isWithin(Gtids later) {
      return false;
    }

    @Override
    public String text() {
      return "?";
    }
  }
}
