package dev.sievesync.job.engine.mysql;

import dev.sievesync.job.engine.Sql;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;

/** Finds a server that applies another's changes and keeps them out of its own binlog. */
final class ReplicaCheck {
  private static final int SYNTAX_ERROR = 1064;
  private static final int NEEDS_PRIVILEGE = 1227;

  enum State {
    /** It logs what it applies, or applies nothing. */
    COMPLETE,
    STOPPED,
    RUNNING
  }

  private ReplicaCheck() {}

  static State of(Connection connection) throws SQLException {
    List<String> off =
        Sql.strings(
            connection,
            "SHOW GLOBAL VARIABLES WHERE Variable_name IN ('log_slave_updates',"
                + " 'log_replica_updates') AND Value = 'OFF'");
    if (off.isEmpty()) {
      return State.COMPLETE;
    }
    // A Galera node is a replica of every other. MariaDB counts its appliers for any user.
    if (Sql.exists(
            connection, "SHOW GLOBAL VARIABLES WHERE Variable_name = 'wsrep_on' AND Value = 'ON'")
        || Sql.exists(
            connection,
            "SHOW GLOBAL STATUS WHERE Variable_name = 'Slaves_running' AND Value > 0")) {
      return State.RUNNING;
    }
    List<String> appliers = appliers(connection);
    return appliers.contains("Yes")
        ? State.RUNNING
        : appliers.isEmpty() ? State.COMPLETE : State.STOPPED;
  }

  /** For each channel, whether its SQL thread runs. */
  private static List<String> appliers(Connection connection) throws SQLException {
    boolean mariaDb = MySqlDatabase.isMariaDb(connection);
    try {
      return mariaDb
          ? Sql.list(
              connection, "SHOW ALL SLAVES STATUS", row -> row.getString("Slave_SQL_Running"))
          : Sql.list(
              connection, "SHOW REPLICA STATUS", row -> row.getString("Replica_SQL_Running"));
    } catch (SQLException e) {
      if (e.getErrorCode() == SYNTAX_ERROR && !mariaDb) {
        // Its name before MySQL 8.0.22.
        return Sql.list(connection, "SHOW SLAVE STATUS", row -> row.getString("Slave_SQL_Running"));
      }
      // MariaDB has a privilege of its own for this. MySQL's is one that the job needs anyway.
      if (e.getErrorCode() == NEEDS_PRIVILEGE) {
        return List.of();
      }
      throw e;
    }
  }
}
