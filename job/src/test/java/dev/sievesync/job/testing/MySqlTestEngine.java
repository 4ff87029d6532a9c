package dev.sievesync.job.testing;

import dev.sievesync.job.demo.ThrowawayServer;
import java.util.List;
import java.util.stream.Stream;

/** MariaDB or Oracle MySQL, whichever is under test. */
public class MySqlTestEngine implements TestEngine {
  @Override
  public ThrowawayServer server(String role) throws Exception {
    return Servers.mySql();
  }

  @Override
  public String catalog(String role) {
    return "";
  }

  @Override
  public List<String> session() {
    return List.of("SET sql_mode = 'ANSI_QUOTES,STRICT_ALL_TABLES', time_zone = '+00:00'");
  }

  @Override
  public String use(String namespace) {
    return "USE " + namespace;
  }

  @Override
  public String namespaceKey() {
    return "DBName";
  }

  @Override
  public String dateTime() {
    return "datetime(6)";
  }

  @Override
  public String binary() {
    return "longblob";
  }

  @Override
  public String series(int count) {
    if (ServerVersion.MARIADB.isUnderTest()) {
      return "(SELECT CAST(seq AS SIGNED) AS n FROM seq_1_to_" + count + ") s";
    }
    // Oracle MySQL has no sequence tables, and stops a recursion after a thousand steps.
    int side = (int) Math.ceil(Math.sqrt(count));
    String steps =
        "JSON_TABLE(concat('[0', repeat(',0', %d), ']'), '$[*]' COLUMNS (i FOR ORDINALITY))"
            .formatted(side - 1);
    return "(SELECT CAST((a.i - 1) * %d + b.i AS SIGNED) AS n FROM %s a, %s b HAVING n <= %d ORDER BY n LIMIT %d) s"
        .formatted(side, steps, steps, count, count);
  }

  @Override
  public List<String> logWholeRows(String table) {
    return List.of();
  }

  @Override
  public List<String> recordVersions(String table) {
    return Stream.concat(
            Stream.of(
                "CREATE TABLE seen (place bigint AUTO_INCREMENT PRIMARY KEY, id int, version int)"),
            Stream.of("INSERT", "UPDATE")
                .map(
                    event ->
                        "CREATE TRIGGER on_%s AFTER %s ON %s FOR EACH ROW INSERT INTO seen (id, version) VALUES (NEW.id, NEW.version)"
                            .formatted(event, event, table)))
        .toList();
  }

  @Override
  public String lockWaits() {
    return """
    SELECT total.variable_value FROM %1$s.global_status total, %1$s.global_status now
    WHERE total.variable_name = 'Innodb_row_lock_waits'
      AND now.variable_name = 'Innodb_row_lock_current_waits' AND now.variable_value > 0
    """
        .formatted(
            ServerVersion.MARIADB.isUnderTest() ? "information_schema" : "performance_schema");
  }

  @Override
  public String sourceBookkeeping() {
    return "SELECT '' FROM DUAL WHERE false";
  }

  @Override
  public String retype(String table, String column, String type) {
    return "ALTER TABLE %s MODIFY %s %s".formatted(table, column, type);
  }

  @Override
  public String dropPrimaryKey(String table, String constraint) {
    return "ALTER TABLE " + table + " DROP PRIMARY KEY";
  }

  @Override
  public String selfNumbering() {
    return "int AUTO_INCREMENT";
  }

  @Override
  public String longText() {
    return "longtext";
  }

  @Override
  public String shortBinary() {
    return "varbinary(32)";
  }

  /** Oracle MySQL 9 has no md5. */
  @Override
  public String digest(String value) {
    return "left(sha2(" + value + ", 256), 32)";
  }

  @Override
  public String uuid() {
    return ServerVersion.MARIADB.isUnderTest() ? "uuid" : "char(36)";
  }

  /** The server's binlog file and the end of it. */
  public static List<String> binlogEnd(Side side) {
    String show =
        ServerVersion.MARIADB.isUnderTest() ? "SHOW MASTER STATUS" : "SHOW BINARY LOG STATUS";
    return List.of(side.rows(show).get(0).split("\\|", -1)).subList(0, 2);
  }

  /** The GTIDs of all that the server has logged. */
  public static String loggedGtids(Side side) {
    return side.rows(
            ServerVersion.MARIADB.isUnderTest()
                ? "SELECT @@gtid_binlog_pos"
                : "SELECT @@GLOBAL.gtid_executed")
        .get(0);
  }

  @Override
  public String unhex(String digits) {
    return "unhex(" + digits + ")";
  }
}
