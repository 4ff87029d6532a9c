package dev.sievesync.bench;

import dev.sievesync.job.demo.ThrowawayMariaDb;
import dev.sievesync.job.engine.jdbc.Sql;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.stream.Stream;

/** MariaDB as a source or a destination. */
final class MariaDbServer extends Server {
  private MariaDbServer(String[] options) throws Exception {
    super(Engine.MARIADB, () -> ThrowawayMariaDb.start(options));
  }

  static Server start(long bufferMegabytes, String... more) throws Exception {
    Stream<String> options =
        Stream.of(
            "--innodb-buffer-pool-size=" + bufferMegabytes + "M",
            "--innodb-log-file-size=" + Math.min(bufferMegabytes, 2048) + "M",
            "--innodb-flush-method=nosync",
            "--innodb-doublewrite=0",
            "--innodb-io-capacity=20000",
            "--innodb-stats-auto-recalc=0",
            "--max-allowed-packet=64M",
            "--default-time-zone=+00:00");
    return new MariaDbServer(Stream.concat(options, Stream.of(more)).toArray(String[]::new));
  }

  @Override
  String url(String database) {
    return throwaway.url(database) + "/" + database;
  }

  @Override
  String batchingUrl(String database) {
    return url(database) + "?rewriteBatchedStatements=true";
  }

  @Override
  String schema() {
    return "";
  }

  @Override
  String timeType() {
    return "datetime";
  }

  @Override
  String numbers(int count) {
    return "(SELECT seq AS n FROM seq_0_to_" + (count - 1) + ") numbers";
  }

  @Override
  String time(String seconds) {
    return "TIMESTAMP '2024-01-01 00:00:00' + INTERVAL (" + seconds + ") SECOND";
  }

  @Override
  String fromHex(String digits) {
    return "CAST(conv(" + digits + ", 16, 10) AS UNSIGNED)";
  }

  @Override
  void load(Connection connection, String table, String query) throws SQLException {
    // Without the checks, InnoDB builds an empty table in bulk.
    Sql.execute(
        connection,
        "SET sql_log_bin = 0, unique_checks = 0, foreign_key_checks = 0",
        Orders.create(this, table),
        "INSERT INTO " + table + " " + query);
    analyze(connection, table);
  }

  @Override
  void analyze(Connection connection, String table) throws SQLException {
    Sql.execute(connection, "ANALYZE LOCAL TABLE " + table);
  }

  @Override
  void takeSnapshot(Connection connection) throws SQLException {
    Sql.execute(connection, "START TRANSACTION WITH CONSISTENT SNAPSHOT");
  }

  @Override
  boolean isMissingTable(SQLException failure) {
    return "42S02".equals(failure.getSQLState());
  }

  @Override
  void quiesce() throws Exception {
    try (Connection connection = connect("")) {
      Sql.execute(
          connection,
          "SET GLOBAL innodb_max_purge_lag_wait = 0",
          "SET GLOBAL innodb_max_dirty_pages_pct = 0");
      String dirty =
          "SELECT 1 FROM information_schema.global_status"
              + " WHERE variable_name = 'INNODB_BUFFER_POOL_PAGES_DIRTY' AND variable_value > 100";
      Await.until("MariaDB has flushed its pages", () -> !Sql.exists(connection, dirty));
      Sql.execute(connection, "SET GLOBAL innodb_max_dirty_pages_pct = DEFAULT");
    }
  }

  @Override
  long logBytes() throws SQLException {
    try (Connection connection = connect("")) {
      return Sql.list(connection, "SHOW BINARY LOGS", row -> row.getLong(2)).stream()
          .mapToLong(Long::longValue)
          .sum();
    }
  }

  @Override
  void trimLog(String database) {
    // A binlog reader starts at its own offset.
  }

  @Override
  void dropLog(String database, String name) {
    // A binlog reader leaves nothing.
  }

  @Override
  void dropDatabase(String database) throws SQLException {
    administer("DROP DATABASE " + database);
  }

  @Override
  void administer(String... statements) throws SQLException {
    execute("", statements);
  }
}
