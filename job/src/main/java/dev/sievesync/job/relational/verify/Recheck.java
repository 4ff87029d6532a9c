package dev.sievesync.job.relational.verify;

import dev.sievesync.job.config.JobSpec;
import dev.sievesync.job.runtime.report.Difference;
import dev.sievesync.job.support.Batches;
import dev.sievesync.udf.row.Row;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Collectors;

/**
 * Gathers suspect keys from all tables, so that they share the wait for the job, and reports those
 * that differ.
 */
final class Recheck implements AutoCloseable {
  private static final long MOST_BYTES = Runtime.getRuntime().maxMemory() / 16;
  private static final int BYTES_BESIDE_A_KEY = 300;
  private static final int CELLS_SHOWN_AT_ONCE = 200_000;

  /** Takes differing rows of one table. */
  interface Repairer {
    void mend(ComparedTable table, List<Suspect> rows) throws SQLException, InterruptedException;
  }

  private final RunningJob job;
  private final Connections connections;
  private final Consumer<Difference> differences;
  private final Repairer repairer;
  private final List<Suspect> gathered = new ArrayList<>();
  private long bytes;

  Recheck(JobSpec spec, RunningJob job, Consumer<Difference> differences, Repairer repairer) {
    this.job = job;
    this.connections = new Connections(Connections.share(spec, 1));
    this.differences = differences;
    this.repairer = repairer;
  }

  synchronized void add(Suspect suspect) throws SQLException, InterruptedException {
    gathered.add(suspect);
    bytes += suspect.key.heapBytes() + BYTES_BESIDE_A_KEY;
    if (bytes > MOST_BYTES) {
      flush();
    }
  }

  synchronized void flush() throws SQLException, InterruptedException {
    List<Suspect> differing =
        !gathered.isEmpty() && job.mayHaveWritten()
            ? new LagCheck(job, connections).confirm(gathered)
            : gathered;
    for (List<Suspect> own : byTable(differing)) {
      report(own.get(0).table, own);
      repairer.mend(own.get(0).table, own);
    }
    gathered.clear();
    bytes = 0;
  }

  static Collection<List<Suspect>> byTable(List<Suspect> suspects) {
    return suspects.stream()
        .collect(
            Collectors.groupingBy(
                suspect -> suspect.table, LinkedHashMap::new, Collectors.toList()))
        .values();
  }

  private void report(ComparedTable table, List<Suspect> rows)
      throws SQLException, InterruptedException {
    for (List<Suspect> slice :
        Batches.of(rows, CELLS_SHOWN_AT_ONCE / table.sources.get(0).selected().size() + 1)) {
      Map<Row, List<Difference.Values>> columns =
          contrasts(
              table,
              slice.stream()
                  .filter(row -> row.type() == Difference.Type.DIFFERENT)
                  .map(row -> row.key)
                  .toList());
      for (Suspect row : slice) {
        for (long left = row.weight(); left > 0; left--) {
          table.count(row.type());
          differences.accept(
              table.difference(row.type(), row.key, columns.getOrDefault(row.key, List.of())));
        }
      }
    }
  }

  private Map<Row, List<Difference.Values>> contrasts(ComparedTable table, List<Row> keys)
      throws SQLException, InterruptedException {
    Lookup lookup = new Lookup(connections, table);
    Map<Row, List<ComparedTable.Cell>> source =
        lookup.find(table.sources, keys, found -> table.cells(found.comparable()), (a, b) -> a);
    return lookup.find(
        table.destination,
        keys,
        found ->
            table.contrast(
                source.getOrDefault(found.key(), List.of()), table.cells(found.comparable())),
        (a, b) -> a);
  }

  @Override
  public void close() {
    connections.close();
  }
}
