package dev.sievesync.job.relational.verify;

import dev.sievesync.job.engine.jdbc.Failures;
import dev.sievesync.job.engine.jdbc.Matching;
import dev.sievesync.job.support.Batches;
import dev.sievesync.udf.row.Row;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BinaryOperator;
import java.util.function.Function;

/**
 * Reads what a table has now under some keys.
 *
 * @param pulse is called for each batch of rows that is read
 */
record Lookup(Connections connections, ComparedTable table, Pulse pulse) {
  interface Pulse {
    void beat() throws SQLException;
  }

  Lookup(Connections connections, ComparedTable table) {
    this(connections, table, () -> {});
  }

  /**
   * A row that was found.
   *
   * @param read as its {@code reading} gave it
   */
  record Found(Reading reading, Row key, Row read, Row comparable, long digest) {
    KeyContent held() {
      return new KeyContent(1, digest);
    }
  }

  interface Extractor<T> {
    T extract(Found row) throws SQLException;
  }

  /** Has an entry for each key that has a row. */
  Map<Row, KeyContent> held(List<Reading> side, List<Row> keys)
      throws SQLException, InterruptedException {
    return find(side, keys, Found::held, KeyContent::plus);
  }

  /** {@code extractor} may be given a row twice, but the result counts it once. */
  <T> Map<Row, T> find(
      List<Reading> side, List<Row> keys, Extractor<T> extractor, BinaryOperator<T> merge)
      throws SQLException, InterruptedException {
    Map<Row, T> all = new HashMap<>();
    for (Reading reading : keys.isEmpty() ? List.<Reading>of() : side) {
      Map<Row, T> own = new HashMap<>();
      Function<List<Row>, Reading.Receiver> receivers =
          wanted -> into(own, reading, new HashSet<>(wanted), extractor, merge);
      if (!table.isLookedUp() || !lookUp(reading, keys, receivers)) {
        own.clear();
        reading.readAll(connections, receivers.apply(keys));
      }
      own.forEach((key, value) -> all.merge(key, value, merge));
    }
    return all;
  }

  /** Returns false if a key of the other side is no value that this one can even look for. */
  private boolean lookUp(
      Reading reading, List<Row> keys, Function<List<Row>, Reading.Receiver> receivers)
      throws SQLException, InterruptedException {
    try {
      for (List<Row> batch :
          Batches.of(
              keys,
              Math.min(
                  Matching.MOST_ROWS,
                  reading.database().mostParameters() / reading.key().size()))) {
        reading.readKeys(connections, batch, receivers.apply(batch));
      }
      return true;
    } catch (SQLException e) {
      if (Failures.isAboutData(e)) {
        return false;
      }
      throw e;
    }
  }

  private <T> Reading.Receiver into(
      Map<Row, T> kept,
      Reading reading,
      Set<Row> wanted,
      Extractor<T> extractor,
      BinaryOperator<T> merge) {
    return rows -> {
      pulse.beat();
      for (Row row : rows) {
        Row comparable = reading.comparable(row);
        long digest = ComparedTable.digest(comparable);
        Row key = table.keyOf(comparable, digest);
        if (wanted.contains(key)) {
          kept.merge(
              key, extractor.extract(new Found(reading, key, row, comparable, digest)), merge);
        }
      }
    };
  }
}
