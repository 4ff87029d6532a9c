package dev.sievesync.job.testing.sqlserver;

import dev.sievesync.job.engine.jdbc.Sql;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import org.h2.tools.TriggerAdapter;

/** H2's triggers are Java. This does what {@link SqlServerTestEngine#recordVersions} asks for. */
public final class SeenTrigger extends TriggerAdapter {
  @Override
  public void fire(Connection connection, ResultSet before, ResultSet after) throws SQLException {
    Sql.update(
        connection,
        "INSERT INTO " + schemaName + ".seen (id, version) VALUES (?, ?)",
        after.getInt("id"),
        after.getInt("version"));
  }
}
