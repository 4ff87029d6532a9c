package dev.sievesync.job.engine.source;

import dev.sievesync.udf.problem.BadInputException;
import dev.sievesync.udf.problem.CannotContinueException;
import dev.sievesync.udf.problem.Problems;
import dev.sievesync.udf.row.TableName;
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

  /** The part of {@link #check} that depends on the tables, for a log that has been created. */
  void checkTables(Connection connection, Problems problems) throws SQLException;

  /** Those of the tables whose changes the log would get only after a {@link #revise}. */
  default List<TableName> unlogged(Connection connection, List<TableName> among)
      throws SQLException {
    return List.of();
  }

  /** What the user should know about the log, though it does not stand in the way. */
  default List<String> notes(Connection connection) throws SQLException {
    return List.of();
  }

  /**
   * Makes the source keep its changes, replacing what an interrupted call left.
   *
   * @param notices told when this has to wait
   * @return a position such that every later query sees all changes before it
   */
  LogPosition create(Consumer<String> notices) throws SQLException, InterruptedException;

  /**
   * Checks, changing nothing, that every change after a position that the user names can be read.
   * Throws {@link BadInputException} if not.
   *
   * @return what the user should know about starting there
   */
  String checkStart(Connection connection, String startFrom) throws SQLException;

  /** Like {@link #create}, but at a position that has passed {@link #checkStart}. */
  LogPosition createAt(String startFrom) throws SQLException, InterruptedException;

  /**
   * Makes a log that is already kept serve these tables, which may be others than before.
   *
   * @return where the changes of a new table start to count; its copy must {@link #awaitVisible}
   */
  LogPosition revise() throws SQLException;

  /**
   * Returns once the source's queries see all that a reader can have been sent before the call, and
   * all that the log has left out before it.
   */
  void awaitVisible(Consumer<String> notices) throws SQLException, InterruptedException;

  /**
   * The tables that a reader which starts now would misread, having missed DDL since they were
   * planned. A log that describes its tables as it goes has none.
   */
  default List<TableName> alteredSincePlanned() throws SQLException {
    return List.of();
  }

  /** A position past all that has been committed, which a reader reaches without further writes. */
  LogPosition end() throws SQLException;

  /**
   * About where the log ends, for measuring lag. It is cheap and writes nothing, so unlike {@link
   * #end} it may lie before the very latest commits.
   */
  LogEnd peekEnd(Connection connection) throws SQLException;

  /**
   * Where reading goes on from a saved position: that position, or after a failover the same point
   * in the new server's log, which then has another {@link LogPosition#server}. It throws if the
   * source no longer has the changes that follow.
   */
  LogPosition locate(LogPosition saved) throws SQLException;

  /** How much log the source has to keep for a reader at {@code from}. */
  long retainedBytes(Connection connection, LogPosition from) throws SQLException;

  /**
   * Ends it if keeping this log makes the source's own writes fail, whichever tables it was kept
   * for. A table that is no longer logged for that is among the {@link Drift#gaps}. Throws {@link
   * CannotContinueException} if the user may not end it.
   *
   * @return whether any writes were failing
   */
  default boolean protectWrites(Consumer<String> notices) throws SQLException {
    return false;
  }

  Drift drift(Connection connection) throws SQLException;

  /**
   * Finds out, for each question in turn, what DDL has done to a table. Throws {@link
   * PlanOutdatedException} if more DDL gets in its way.
   *
   * @param passed a position before which the reader has met no DDL that is not accounted for
   * @param halted whether the reader has met such DDL since
   */
  List<Trace> trace(List<Trace.Question> questions, LogPosition passed, boolean halted)
      throws SQLException;

  /**
   * Makes a reader, which does not connect yet.
   *
   * @param since for each table, where its changes start to count
   */
  LogReader reader(LogPosition from, List<LogPosition> since);

  /** Removes the bookkeeping, and says what it removed. */
  List<String> drop() throws SQLException, InterruptedException;
}
