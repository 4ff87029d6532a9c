package dev.sievesync.job.engine.mysql;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.sievesync.job.engine.jdbc.Sql;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Map;

/**
 * Undoes, for one session, the global settings that would cut the job's statements short or change
 * what they do. Any user may set these for their own session.
 */
public final class SessionDefaults {
  /** Every server has these, and they limit SHOW as well. DEFAULT would mean the global value. */
  public static final String NO_ROW_LIMITS =
      "sql_select_limit=18446744073709551615,sql_big_selects=1";

  private static final String WAIT_TIMEOUT = "wait_timeout";

  /** A server has only some of these. */
  private static final Map<String, String> VALUES =
      Map.ofEntries(
          Map.entry("max_execution_time", "0"),
          Map.entry("max_statement_time", "0"),
          Map.entry("idle_transaction_timeout", "0"),
          Map.entry("idle_readonly_transaction_timeout", "0"),
          Map.entry("idle_write_transaction_timeout", "0"),
          Map.entry(WAIT_TIMEOUT, "28800"),
          Map.entry("completion_type", "NO_CHAIN"),
          Map.entry("sql_safe_updates", "OFF"),
          Map.entry("sql_auto_is_null", "OFF"),
          Map.entry("unique_checks", "ON"));

  private static final String SHOW =
      "SHOW SESSION VARIABLES WHERE Variable_name IN ('"
          + String.join("', '", VALUES.keySet())
          + "')";

  private SessionDefaults() {}

  /** Returns the connection, which is closed if this fails. */
  public static Connection restore(Connection connection) throws SQLException {
    try {
      Sql.execute(connection, "SET " + NO_ROW_LIMITS);
      String changes =
          Sql.list(connection, SHOW, row -> Map.entry(row.getString(1), row.getString(2))).stream()
              .filter(now -> !willDo(now.getKey(), now.getValue()))
              .map(now -> now.getKey() + " = " + VALUES.get(now.getKey()))
              .collect(joining(", "));
      if (!changes.isEmpty()) {
        Sql.execute(connection, "SET " + changes);
      }
      return connection;
    } catch (SQLException e) {
      Sql.abort(connection);
      throw e;
    }
  }

  private static boolean willDo(String name, String value) {
    String wanted = requireNonNull(VALUES.get(name));
    // max_statement_time is shown with decimals.
    return name.equals(WAIT_TIMEOUT)
        ? Long.parseLong(value) >= Long.parseLong(wanted)
        : value.replaceFirst("\\.0+$", "").equals(wanted);
  }
}
