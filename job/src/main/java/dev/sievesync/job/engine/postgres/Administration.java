package dev.sievesync.job.engine.postgres;

import dev.sievesync.job.engine.jdbc.Sql;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;

/** Says how this server's settings are changed. A managed service forbids ALTER SYSTEM. */
public record Administration(Connection connection) {

  /**
   * A managed service, known by the role that it gives its customers in place of a superuser.
   *
   * @param settingsPage where its settings are changed
   * @param logicalDecoding the setting that it has for {@code wal_level = logical}
   */
  private record Service(String role, String settingsPage, String logicalDecoding) {}

  private static final String WAL_LEVEL = "wal_level = logical";

  private static final List<Service> SERVICES =
      List.of(
          new Service("rds_superuser", "its parameter group", "rds.logical_replication = 1"),
          new Service("alloydbsuperuser", "its database flags", "alloydb.logical_decoding = on"),
          new Service("cloudsqlsuperuser", "its database flags", "cloudsql.logical_decoding = on"),
          new Service("azure_pg_admin", "its server parameters", WAL_LEVEL),
          new Service("pg_rds_superuser", "its instance parameters", WAL_LEVEL),
          new Service(
              "neon_superuser", "its project's settings", "logical replication to enabled"));

  /** What to do to give a setting a value that takes a restart, with no full stop. */
  public String changing(String setting, String value) throws SQLException {
    String assignment = setting + " = " + value;
    for (Service service : SERVICES) {
      if (hasRole(service.role())) {
        return "The server is a managed one: set %s in %s, and restart it"
            .formatted(
                assignment.equals(WAL_LEVEL) ? service.logicalDecoding() : assignment,
                service.settingsPage());
      }
    }
    if (Sql.exists(
        connection,
        "SELECT 1 FROM pg_settings WHERE name = ? AND source = 'command line'",
        setting)) {
      return "It is set on the server's command line: change that to -c %s=%s, and restart the server"
          .formatted(setting, value);
    }
    if (Sql.exists(
        connection, "SELECT 1 WHERE current_setting('allow_alter_system', true) = 'off'")) {
      return "Set %s wherever the server's configuration is managed, and restart the server"
          .formatted(assignment);
    }
    return "Run: ALTER SYSTEM SET %s; and restart the server".formatted(assignment);
  }

  /** The statement that lets the session's user read the WAL. */
  public String grantReplication() throws SQLException {
    return (hasRole("rds_replication")
            ? "GRANT rds_replication TO %s;"
            : "ALTER ROLE %s REPLICATION;")
        .formatted(PostgresDatabase.currentUser(connection));
  }

  /** The statement that gives the user's later sessions in this database a setting. */
  public String roleDefault(String setting, String value) throws SQLException {
    return Sql.string(
        connection,
        "SELECT format('ALTER ROLE %I IN DATABASE %I SET %s = %s;', session_user,"
            + " current_database(), ?::text, ?::text)",
        setting,
        value);
  }

  private boolean hasRole(String role) throws SQLException {
    return Sql.exists(connection, "SELECT 1 FROM pg_roles WHERE rolname = ?::name", role);
  }
}
