package dev.sievesync.job.engine.destination;

import dev.sievesync.udf.row.TableName;
import java.sql.SQLException;
import java.util.List;
import java.util.Set;

/** Builds and drops indexes while their table is written. */
public interface OnlineIndexes {
  /** Like {@link IndexDesigner#create}. The server refuses it if it would block writes. */
  String create(TableName table, String name, String definition);

  String drop(TableName table, String name);

  /** What a session must run before those. */
  default List<String> settings() {
    return List.of();
  }

  /** The indexes that a build has left half made. They serve no query, yet can refuse a row. */
  default List<String> unfinished(TableName table) throws SQLException {
    return List.of();
  }

  /**
   * Has the server stop the statements that this login is running, if they start with one of these
   * comments. Closing their connections would leave them at work.
   */
  void cancel(Set<String> comments) throws SQLException;
}
