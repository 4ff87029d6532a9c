package dev.sievesync.job.engine.source;

import dev.sievesync.udf.problem.PlanOutdatedException;
import dev.sievesync.udf.row.TableSchema;
import java.sql.SQLException;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;

/** Which tables a reader follows at the position that it has reached. */
public final class LogScope {
  private final List<LoggedTable> tables;
  private final List<LogPosition> since;
  private final LogReader.Listener listener;
  private final BitSet abandoned = new BitSet();
  private LogPosition transaction;

  /**
   * Makes the scope of a reader that starts at {@code from}.
   *
   * @param since for each table, where its changes start to count; its copy has the earlier ones
   */
  public LogScope(
      List<LoggedTable> tables,
      List<LogPosition> since,
      LogPosition from,
      LogReader.Listener listener) {
    this.tables = tables;
    this.since = since;
    this.transaction = from;
    this.listener = listener;
  }

  public List<LoggedTable> tables() {
    return tables;
  }

  /** Sets the position of the next transaction, in commit order. */
  public void enter(LogPosition position) {
    transaction = position;
  }

  public boolean follows(int table) {
    return followsAt(table, transaction);
  }

  /** Whether a table's changes at another position count. */
  public boolean followsAt(int table, LogPosition position) {
    return !abandoned.get(table) && position.compareTo(since.get(table)) >= 0;
  }

  /** Stops following a table to which something happened that row changes cannot express. */
  public void abandon(int table, String cause) throws SQLException {
    if (follows(table)) {
      abandoned.set(table);
      listener.abandon(tables.get(table).schema().name(), cause);
    }
  }

  /** The form of a table's rows in this transaction, unless it is the present one. */
  public Optional<TableVersion> version(int table) {
    for (TableVersion version : tables.get(table).earlier()) {
      if (transaction.compareTo(version.until()) < 0) {
        return Optional.of(version);
      }
    }
    return Optional.empty();
  }

  /** What DDL does to a table's partitions after this transaction. */
  public PartitionChanges partitionChanges(int table) {
    return version(table).map(TableVersion::partitions).orElse(PartitionChanges.NONE);
  }

  /** A void change is kept, so that a transaction's changes are counted alike under every plan. */
  public LogEvent.RowChange withoutReloaded(LogEvent.RowChange change) {
    PartitionChanges later = partitionChanges(change.table());
    if (later.reloaded().isEmpty()) {
      return change;
    }
    TableSchema table = tables.get(change.table()).schema();
    return new LogEvent.RowChange(
        change.table(),
        later.unlessReloaded(table, change.before()),
        change.beforeKnown(),
        later.unlessReloaded(table, change.after()));
  }

  public void truncate(int table) throws SQLException, InterruptedException {
    String cause = "the table was truncated at the source";
    if (partitionChanges(table).reloaded().isEmpty()) {
      tell(table, new LogEvent.Truncation(table), cause);
    } else {
      // It would delete the rows that were reloaded after it.
      abandon(table, cause);
    }
  }

  public void reindexed() {
    listener.reindexed();
  }

  /** Waits for a plan that knows of some DDL on a table. That plan has a reader of its own. */
  public void halt(int table) throws SQLException, InterruptedException {
    tell(table, new LogEvent.Halt(table), PlanOutdatedException.ALTERED);
  }

  private void tell(int table, LogEvent event, String cause)
      throws SQLException, InterruptedException {
    if (!listener.followsDdl()) {
      abandon(table, cause);
    } else if (follows(table)) {
      listener.accept(event);
    }
  }
}
