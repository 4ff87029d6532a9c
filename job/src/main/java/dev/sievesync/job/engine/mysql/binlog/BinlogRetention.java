package dev.sievesync.job.engine.mysql.binlog;

import dev.sievesync.job.engine.jdbc.Sql;
import dev.sievesync.job.engine.mysql.MySqlDatabase;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.commons.lang3.time.DurationFormatUtils;

/** How long a server keeps its binlog, which must outlast any stop of the job. */
final class BinlogRetention {
  private static final int NO_SUCH_TABLE = 1146;
  private static final Duration AMPLE = Duration.ofDays(1);
  private static final String RDS_REMEDY =
      "Run: CALL mysql.rds_set_configuration('binlog retention hours', 72);";

  /** What the user should know. If {@code keepsNothing}, the job cannot outlast a restart. */
  record Finding(String text, boolean keepsNothing) {}

  private BinlogRetention() {}

  /** Empty if it is a day or more. */
  static Optional<Finding> of(Connection connection, Map<String, String> variables)
      throws SQLException {
    MySqlHosting hosting = MySqlHosting.of(variables);
    try {
      // RDS and Aurora purge by a setting of their own, whatever the server's says.
      List<String> hours =
          Sql.strings(
              connection,
              "SELECT value FROM mysql.rds_configuration WHERE name = 'binlog retention hours'");
      if (!hours.isEmpty()) {
        return onRds(hours.get(0));
      }
    } catch (SQLException e) {
      if (e.getErrorCode() != NO_SUCH_TABLE && !MySqlDatabase.isDenied(e)) {
        throw e;
      }
      if (hosting == MySqlHosting.AMAZON_RDS) {
        return Optional.of(
            new Finding(
                "source: RDS keeps no binlog unless 'binlog retention hours' is set, and the user may not read that setting. To have it checked, run: GRANT SELECT ON mysql.rds_configuration TO %s;"
                    .formatted(MySqlDatabase.currentUser(connection)),
                false));
      }
    }
    String name = "binlog_expire_logs_seconds";
    long seconds = Long.parseLong(variables.getOrDefault(name, "0"));
    // The older expire_logs_days counts whole days on MySQL, and is this setting on MariaDB.
    if (seconds == 0
        || seconds >= AMPLE.toSeconds()
        || "OFF".equals(variables.get("binlog_expire_logs_auto_purge"))) {
      return Optional.empty();
    }
    return Optional.of(
        new Finding(
            shortly(Duration.ofSeconds(seconds))
                + hosting.howToSet(name, Long.toString(3 * AMPLE.toSeconds())),
            false));
  }

  private static Optional<Finding> onRds(String hours) {
    if (!hours.matches("0*[1-9]\\d*")) {
      return Optional.of(
          new Finding(
              "source: RDS deletes each binlog as soon as it can, as 'binlog retention hours' is"
                  + " not set. "
                  + RDS_REMEDY,
              true));
    }
    Duration kept = Duration.ofHours(Long.parseLong(hours));
    return kept.compareTo(AMPLE) < 0
        ? Optional.of(new Finding(shortly(kept) + RDS_REMEDY, false))
        : Optional.empty();
  }

  private static String shortly(Duration kept) {
    return "source: binlogs are kept for %s. If a stop takes longer, the job has to start over. "
        .formatted(DurationFormatUtils.formatDurationWords(kept.toMillis(), true, true));
  }
}
