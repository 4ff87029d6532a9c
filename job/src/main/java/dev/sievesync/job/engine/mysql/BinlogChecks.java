package dev.sievesync.job.engine.mysql;

import static java.util.Objects.requireNonNullElse;

import dev.sievesync.job.engine.LoggedTable;
import dev.sievesync.job.engine.Sql;
import dev.sievesync.udf.problem.BadInputException;
import dev.sievesync.udf.problem.Problems;
import dev.sievesync.udf.row.Column;
import dev.sievesync.udf.row.TableName;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** What reading the binlog needs of the server, the user and each table. */
final class BinlogChecks {
  private static final int NEEDS_PRIVILEGE = 1227;
  private static final Pattern MAY_REPLICATE =
      Pattern.compile(
          "GRANT (.*, )?(ALL PRIVILEGES|REPLICATION (SLAVE|REPLICA))(, .*)? ON \\*\\.\\* TO .*");

  private record Storage(boolean innoDb, boolean versioned) {}

  private record Setting(String name, String wanted, String otherwise) {}

  /** A server that lacks one of these behaves as wanted. */
  private static final List<Setting> SETTINGS =
      List.of(
          new Setting("binlog_format", "ROW", "the binlog holds statements in place of rows"),
          new Setting("binlog_row_image", "FULL", "logged rows lack columns"));

  private final MySqlSource source;
  private final Connection connection;
  private final Problems problems;

  BinlogChecks(MySqlSource source, Connection connection, Problems problems) {
    this.source = source;
    this.connection = connection;
    this.problems = problems;
  }

  void run(List<LoggedTable> tables) throws SQLException {
    Map<String, String> variables = pairs("SHOW GLOBAL VARIABLES");
    checkSettings(variables);
    checkPrivileges(variables, tables);
    Map<TableName, Storage> unusual = new HashMap<>();
    for (String database :
        tables.stream().map(table -> table.schema().name().namespace()).distinct().toList()) {
      Sql.list(
              connection,
              "SELECT TABLE_NAME, ENGINE = 'InnoDB', TABLE_TYPE = 'SYSTEM VERSIONED' FROM"
                  + " information_schema.TABLES WHERE TABLE_SCHEMA = ? AND (ENGINE <> 'InnoDB' OR"
                  + " TABLE_TYPE = 'SYSTEM VERSIONED')",
              row ->
                  Map.entry(
                      new TableName("", database, row.getString(1)),
                      new Storage(row.getBoolean(2), row.getBoolean(3))),
              database)
          .forEach(table -> unusual.put(table.getKey(), table.getValue()));
    }
    tables.forEach(
        table ->
            checkTable(
                table, unusual.getOrDefault(table.schema().name(), new Storage(true, false))));
  }

  private void checkSettings(Map<String, String> variables) throws SQLException {
    if (!"ON".equals(variables.get("log_bin"))) {
      problems.add(
          "source: the binlog is off. Start the server with --log-bin --binlog-format=ROW"
              + " --server-id=1, or use `mode: full`.");
    }
    for (Setting setting : SETTINGS) {
      String value = variables.getOrDefault(setting.name(), setting.wanted());
      if (!value.equals(setting.wanted())) {
        problems.add(
            "source: %s is %s, so %s. Run: SET GLOBAL %s = '%s'; put it in the server's configuration too, and have the application reconnect."
                .formatted(
                    setting.name(), value, setting.otherwise(), setting.name(), setting.wanted()));
      }
    }
    boolean replica =
        "ON".equals(pairs("SHOW GLOBAL STATUS LIKE 'Slave_running'").get("Slave_running"));
    if (replica && "OFF".equals(variables.get("log_slave_updates"))) {
      problems.add(
          "source: the server is a replica that keeps replicated changes out of its binlog. Start"
              + " it with --log-slave-updates.");
    }
  }

  private void checkPrivileges(Map<String, String> variables, List<LoggedTable> tables)
      throws SQLException {
    List<String> grants = Sql.strings(connection, "SHOW GRANTS");
    String user = MySqlDatabase.currentUser(connection);
    String remedy =
        "source: the user may not read the binlog. Run: GRANT REPLICATION SLAVE, REPLICATION CLIENT"
            + " ON *.* TO "
            + user
            + ";";
    if (grants.stream().noneMatch(MAY_REPLICATE.asMatchPredicate())) {
      problems.add(remedy);
    }
    try {
      XaRecovery.prepared(connection);
    } catch (BadInputException e) {
      e.problems().forEach(problems::add);
    }
    try {
      if ("ON".equals(variables.get("log_bin"))) {
        checkLoggedDatabases(tables);
      }
    } catch (SQLException e) {
      if (e.getErrorCode() != NEEDS_PRIVILEGE) {
        throw e;
      }
      problems.add(remedy);
    }
  }

  private void checkLoggedDatabases(List<LoggedTable> tables) throws SQLException {
    record Scope(String only, String ignored) {}
    Scope scope =
        Binlog.status(
            connection,
            row -> new Scope(row.getString("Binlog_Do_DB"), row.getString("Binlog_Ignore_DB")));
    for (LoggedTable table : tables) {
      String database = table.schema().name().namespace();
      boolean logged =
          scope.only().isEmpty()
              ? !List.of(scope.ignored().split(",")).contains(database)
              : List.of(scope.only().split(",")).contains(database);
      if (!logged) {
        problems.add(
            "source: the server keeps the database "
                + database
                + " out of its binlog. Change --binlog-do-db or --binlog-ignore-db, and restart"
                + " it.");
      }
    }
  }

  private void checkTable(LoggedTable table, Storage storage) {
    TableName name = table.schema().name();
    if (table.schema().key().isEmpty() && !storage.innoDb()) {
      problems.add(
          "%s: the table has no key and is not InnoDB, so a copy cannot be matched with the binlog. Add a key, or run: ALTER TABLE %s ENGINE=InnoDB;"
              .formatted(name, source.qualify(name)));
    }
    if (storage.versioned()) {
      problems.add(
          name
              + ": the table is system-versioned, so its binlog mixes history with current rows."
              + " Exclude it, or use `mode: full`.");
    }
    for (Column column : table.schema().columns()) {
      BinlogValues.obstacle(column.type(), table.needed().contains(column.name()))
          .ifPresent(
              obstacle ->
                  problems.add(
                      "%s: the column \"%s\" %s".formatted(name, column.name(), obstacle)));
    }
  }

  private Map<String, String> pairs(String show) throws SQLException {
    return Sql.list(
            connection,
            show,
            row -> Map.entry(row.getString(1), requireNonNullElse(row.getString(2), "")))
        .stream()
        .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue));
  }
}
