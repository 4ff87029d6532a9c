package dev.sievesync.bench;

import dev.sievesync.job.engine.jdbc.Sql;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;

/**
 * What a destination must come to hold. The probes are cheap and say when it is worth looking; only
 * the checksum says that it is right.
 */
record Goal(List<Probe> probes, Checksum checksum) {
  private static final int SAMPLES = 1_000;
  private static final int SAMPLES_PER_PROBE = 50;

  /** A query over a few keys, and the source's answer to it. */
  record Probe(String query, String answer) {}

  /**
   * Samples the last row of each of many ranges of keys, since writers take ranges in any order.
   */
  static Goal ofCopy(Slice slice) throws SQLException {
    List<Probe> probes = new ArrayList<>();
    int ranges = Math.max(1, SAMPLES / slice.tables().size());
    try (Connection source = slice.connect()) {
      long start = 0;
      for (String table : slice.tables()) {
        String last =
            "SELECT id FROM %s WHERE %s AND id <= ? ORDER BY id DESC LIMIT 1"
                .formatted(table, slice.filter());
        List<String> ids = new ArrayList<>();
        for (long range = ranges; range > 0; range--) {
          ids.addAll(Sql.strings(source, last, start + slice.rowsPerTable() * range / ranges));
        }
        probes.addAll(probes(source, table, ids));
        start += slice.rowsPerTable();
      }
      return new Goal(probes, checksum(slice, source));
    }
  }

  /** Samples the rows that changed last, which are enough to fall to every writer. */
  static Goal ofLog(Slice slice) throws SQLException {
    try (Connection source = slice.connect()) {
      String newest =
          "SELECT id FROM %s WHERE %s ORDER BY revision DESC LIMIT %d"
              .formatted(Orders.TABLE, slice.filter(), SAMPLES);
      return new Goal(
          probes(source, Orders.TABLE, Sql.strings(source, newest)), checksum(slice, source));
    }
  }

  private static List<Probe> probes(Connection source, String table, List<String> ids)
      throws SQLException {
    List<Probe> probes = new ArrayList<>();
    for (int from = 0; from < ids.size(); from += SAMPLES_PER_PROBE) {
      String keys =
          String.join(", ", ids.subList(from, Math.min(ids.size(), from + SAMPLES_PER_PROBE)));
      String query =
          "SELECT concat(count(*), ' ', sum(revision)) FROM %s WHERE id IN (%s)"
              .formatted(table, keys);
      probes.add(new Probe(query, Sql.string(source, query)));
    }
    return probes;
  }

  private static Checksum checksum(Slice slice, Connection source) throws SQLException {
    return Checksum.of(slice.server(), source, slice.tables(), slice.filter());
  }
}
