package dev.sievesync.job.engine.mysql.binlog;

import dev.sievesync.job.engine.jdbc.Failures;
import dev.sievesync.job.engine.mysql.MySqlSource;
import dev.sievesync.job.engine.source.LogEvent;
import dev.sievesync.job.engine.source.LogReader;
import dev.sievesync.udf.problem.CannotContinueException;
import dev.sievesync.udf.problem.Problems;
import dev.sievesync.udf.row.TableName;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import org.apache.flink.util.ExceptionUtils;

/**
 * Opens the binlog at its end and closes it again. Its client is not the JDBC driver, and knows
 * fewer login plugins, so a user that can copy may still be unable to follow.
 */
final class BinlogLogin implements LogReader.Listener {
  private final LogReader reader;

  private BinlogLogin(LogReader reader) {
    this.reader = reader;
  }

  static void check(MySqlSource source, Connection connection, Problems problems)
      throws SQLException {
    LogReader reader = new BinlogReader(source, List.of(), Binlog.end(connection), List.of());
    try {
      reader.run(new BinlogLogin(reader));
    } catch (CannotContinueException e) {
      problems.add(String.valueOf(e.getMessage()));
    } catch (Exception e) {
      ExceptionUtils.checkInterrupted(e);
      throw new SQLException("The binlog could not be opened: " + Failures.explain(e), "08006", e);
    }
  }

  @Override
  public void accept(LogEvent event) {
    reader.stop();
  }

  @Override
  public void abandon(TableName table, String cause) {
    throw new IllegalStateException("No table is followed");
  }
}
