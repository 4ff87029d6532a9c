package dev.sievesync.job.testing.sqlserver;

import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import org.h2.api.ErrorCode;
import org.h2.tools.TriggerAdapter;

/** Makes the second row that is updated lose a deadlock. */
public final class DeadlockTrigger extends TriggerAdapter {
  private int rows;

  @Override
  public void fire(Connection connection, ResultSet before, ResultSet after) throws SQLException {
    if (++rows == 2) {
      throw new SQLException("Deadlock", "40001", ErrorCode.DEADLOCK_1);
    }
  }
}
