package dev.sievesync.job.testing;

import dev.sievesync.job.demo.ThrowawayServer;
import dev.sievesync.job.engine.jdbc.Sql;
import java.sql.Connection;
import java.util.List;

/**
 * PostgreSQL, with a server for each role: a new slot waits for every transaction on its server.
 */
public class PostgresTestEngine implements TestEngine {
  @Override
  public ThrowawayServer server(String role) throws Exception {
    return role.equals("source") ? Servers.postgres() : Servers.secondPostgres();
  }

  @Override
  public String catalog(String role) throws Exception {
    try (Connection connection = server(role).connect("postgres")) {
      if (!Sql.exists(connection, "SELECT 1 FROM pg_database WHERE datname = ?", role)) {
        Sql.execute(connection, "CREATE DATABASE " + role);
      }
    }
    return role;
  }

  @Override
  public List<String> session() {
    return List.of("SET TimeZone = 'UTC'");
  }

  @Override
  public String use(String namespace) {
    return "SET search_path = " + namespace;
  }

  @Override
  public String namespaceKey() {
    return "SchemaName";
  }

  @Override
  public String dateTime() {
    return "timestamp(6)";
  }

  @Override
  public String binary() {
    return "bytea";
  }

  @Override
  public String series(int count) {
    return "generate_series(1, " + count + ") s(n)";
  }

  @Override
  public List<String> logWholeRows(String table) {
    return List.of("ALTER TABLE " + table + " REPLICA IDENTITY FULL");
  }

  @Override
  public List<String> recordVersions(String table) {
    return List.of(
        "CREATE TABLE seen (place bigserial PRIMARY KEY, id int, version int)",
        "CREATE FUNCTION see() RETURNS trigger LANGUAGE plpgsql SET search_path FROM CURRENT AS"
            + " 'BEGIN INSERT INTO seen (id, version) VALUES (NEW.id, NEW.version); RETURN NULL;"
            + " END'",
        "CREATE TRIGGER see AFTER INSERT OR UPDATE ON "
            + table
            + " FOR EACH ROW EXECUTE FUNCTION see()");
  }

  @Override
  public String lockWaits() {
    return "SELECT pid FROM pg_stat_activity WHERE wait_event_type = 'Lock'";
  }

  @Override
  public String sourceBookkeeping() {
    return "SELECT slot_name FROM pg_replication_slots UNION ALL SELECT pubname FROM"
        + " pg_publication";
  }

  @Override
  public String retype(String table, String column, String type) {
    return "ALTER TABLE %s ALTER %s TYPE %s USING %s::%s"
        .formatted(table, column, type, column, type);
  }

  @Override
  public String dropPrimaryKey(String table, String constraint) {
    return "ALTER TABLE " + table + " DROP CONSTRAINT " + constraint;
  }

  @Override
  public String selfNumbering() {
    return "serial";
  }

  @Override
  public String longText() {
    return "text";
  }

  @Override
  public String shortBinary() {
    return "bytea";
  }

  @Override
  public String unhex(String digits) {
    return "decode(" + digits + ", 'hex')";
  }
}
