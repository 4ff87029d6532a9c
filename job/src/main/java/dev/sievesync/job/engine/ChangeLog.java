package dev.sievesync.job.engine;

import dev.sievesync.udf.problem.Problems;
import java.io.Serializable;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.function.Consumer;

/** A source's record of the changes to some tables. */
public interface ChangeLog extends Serializable {
  /** How far a job has come with this log. */
  enum Stage {
    NEW,
    BEING_CREATED,
    CREATED
  }

  /** Reports each setting, privilege and table that stands in the way, with its remedy. */
  void check(Connection connection, Stage stage, Problems problems) throws SQLException;

  /**
   * Makes the source keep its changes, replacing what an interrupted call left.
   *
   * @param notices told when this has to wait
   * @return a position such that every later query sees all changes before it
   */
  LogPosition create(Consumer<String> notices) throws SQLException, InterruptedException;

  /** A position past all that has been committed, which a reader reaches without further writes. */
  LogPosition end() throws SQLException;

  /** Throws if a table was altered in a way that the log does not show. */
  void verifyTables() throws SQLException;

  /** Does not connect yet. */
  LogReader reader(LogPosition from);

  /** Removes the bookkeeping, and says what it removed. */
  List<String> drop() throws SQLException, InterruptedException;
}
