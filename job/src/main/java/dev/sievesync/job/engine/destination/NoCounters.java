package dev.sievesync.job.engine.destination;

import dev.sievesync.udf.row.Column;
import dev.sievesync.udf.row.TableName;
import java.util.List;

/** For a warehouse, which no application cuts over to: none of its columns counts. */
public final class NoCounters implements Counters {
  @Override
  public List<Column> declared(List<Column> columns, List<String> key) {
    return columns;
  }

  @Override
  public List<Column> possible(List<Column> columns) {
    return List.of();
  }

  @Override
  public List<String> of(TableName table) {
    return List.of();
  }

  @Override
  public void add(TableName table, Column column) {
    throw new IllegalStateException("No counter is possible");
  }

  @Override
  public List<String> removal(TableName table, String column) {
    return List.of();
  }

  @Override
  public void advance(TableName table, String column) {
    throw new IllegalStateException("No column counts");
  }
}
