package dev.sievesync.job.engine.postgres.write;

import dev.sievesync.job.engine.destination.OnlineIndexes;
import dev.sievesync.job.engine.jdbc.Sql;
import dev.sievesync.job.engine.postgres.PostgresDatabase;
import dev.sievesync.udf.row.TableName;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Set;

/** CREATE INDEX CONCURRENTLY, which leaves an invalid index behind if it fails. */
record PostgresOnlineIndexes(Connection connection, PostgresDatabase database)
    implements OnlineIndexes {
  @Override
  public String create(TableName table, String name, String definition) {
    return "CREATE INDEX CONCURRENTLY %s ON %s USING %s"
        .formatted(database.quote(name), database.qualify(table), definition);
  }

  @Override
  public String drop(TableName table, String name) {
    return "DROP INDEX CONCURRENTLY IF EXISTS "
        + database.qualify(new TableName("", table.namespace(), name));
  }

  @Override
  public List<String> unfinished(TableName table) throws SQLException {
    return Sql.strings(
        connection,
        "SELECT relname FROM pg_index JOIN pg_class ON oid = indexrelid WHERE NOT indisvalid AND"
            + " indrelid = to_regclass(?)",
        database.qualify(table));
  }

  @Override
  public void cancel(Set<String> comments) throws SQLException {
    Sql.strings(
        connection,
        """
        SELECT pg_cancel_backend(pid) FROM pg_stat_activity
        WHERE usename = session_user AND datname = current_database() AND state = 'active'
          AND split_part(query, '*/', 1) || '*/' = ANY (?::text[])
        """,
        (Object) comments.toArray(String[]::new));
  }
}
