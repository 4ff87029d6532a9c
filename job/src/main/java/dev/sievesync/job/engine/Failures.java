package dev.sievesync.job.engine;

import static java.util.Objects.requireNonNullElse;
import static org.apache.commons.lang3.exception.ExceptionUtils.getRootCauseMessage;

import dev.sievesync.udf.problem.CannotContinueException;
import java.io.IOException;
import java.sql.BatchUpdateException;
import java.sql.SQLException;
import java.util.concurrent.TimeoutException;
import java.util.regex.Pattern;
import org.apache.flink.runtime.execution.SuppressRestartsException;
import org.apache.flink.util.ExceptionUtils;

/** Tells failures that pass from those that trying again would only repeat. */
public final class Failures {
  /**
   * Connections, deadlocks, a server stopping, too many sessions, a lock or slot in use, a kill.
   */
  private static final Pattern PASSING_STATES =
      Pattern.compile("08...|40...|57P0.|53300|55006|55P03|70100");

  /** Truncation, bad values, constraints, a row too large, and MySQL's state for all the rest. */
  private static final Pattern DATA_STATES = Pattern.compile("01000|22...|23...|54000|HY000");

  private Failures() {}

  public static boolean mayPass(Throwable failure) {
    if (ExceptionUtils.findThrowable(failure, CannotContinueException.class).isPresent()) {
      return false;
    }
    return ExceptionUtils.findThrowable(
            failure,
            cause ->
                cause instanceof IOException
                    || cause instanceof InterruptedException
                    || cause instanceof TimeoutException
                    || (cause instanceof SQLException sql && hasState(sql, PASSING_STATES)))
        .isPresent();
  }

  /** Whether the server rolled the transaction back to break a deadlock. */
  public static boolean isDeadlock(SQLException failure) {
    return stateOf(failure).startsWith("40");
  }

  /** Whether the server refused a value or a row, rather than the statement or the session. */
  public static boolean isAboutData(SQLException failure) {
    return hasState(failure, DATA_STATES);
  }

  /** What to throw into Flink, which restarts the job only if that may help. */
  public static RuntimeException forFlink(Throwable failure) {
    return mayPass(failure)
        ? new IllegalStateException(failure)
        : new SuppressRestartsException(failure);
  }

  /** The same failure, saying what it was about. */
  public static SQLException about(String subject, SQLException failure) {
    return new SQLException(
        subject + ": " + serverMessage(failure),
        failure.getSQLState(),
        failure.getErrorCode(),
        cause(failure));
  }

  /** The server's own words, on one line. */
  public static String serverMessage(SQLException failure) {
    return String.valueOf(cause(failure).getMessage()).replaceAll("\\s*\\n\\s*", "; ");
  }

  /** A batch's failure repeats its statement, with every value. */
  private static SQLException cause(SQLException failure) {
    return failure instanceof BatchUpdateException
            && failure.getCause() instanceof SQLException cause
        ? cause
        : failure;
  }

  /** The most telling message in a chain of causes. */
  public static String explain(Throwable failure) {
    return ExceptionUtils.findThrowable(failure, CannotContinueException.class)
        .map(Throwable::getMessage)
        .or(
            () ->
                ExceptionUtils.findThrowable(failure, SQLException.class)
                    .map(Failures::serverMessage))
        .orElseGet(() -> getRootCauseMessage(failure));
  }

  public static String stateOf(SQLException failure) {
    return requireNonNullElse(failure.getSQLState(), "");
  }

  private static boolean hasState(SQLException failure, Pattern states) {
    return states.matcher(stateOf(failure)).matches();
  }
}
