package dev.sievesync.job.engine.mysql.binlog;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sievesync.job.engine.jdbc.Sql;
import dev.sievesync.job.engine.source.LogPosition;
import dev.sievesync.job.testing.AlsoOnNewest;
import dev.sievesync.job.testing.JobProcess;
import dev.sievesync.job.testing.MySqlTestEngine;
import dev.sievesync.job.testing.ServerVersion;
import dev.sievesync.job.testing.Stories;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** What the binlog holds only as a statement is never missed, however the session wrote it. */
class StatementEventsIT extends Stories {
  StatementEventsIT() {
    super(new MySqlTestEngine(), new MySqlTestEngine());
  }

  @Test
  @AlsoOnNewest
  void aStatementIsReadAsItsSessionWroteIt() throws Exception {
    // The second byte of 乣 in GBK is a backtick, and that of 表 in Shift JIS a backslash.
    List<String> tables = List.of("café", "订单", "乣", "表", "slashed", "quoted");
    create(tables);
    source.execute("CREATE TABLE other (id int PRIMARY KEY, s text)");
    scenario.job("TableExcludes: [{TableName: other}]");
    scenario.sync();

    executeIn("ISO-8859-1", "TRUNCATE café");
    executeIn("GBK", "TRUNCATE 订单");
    executeIn("GBK", "ALTER TABLE `乣` DROP n, ADD n int DEFAULT 5");
    executeIn("SJIS", "TRUNCATE 表");
    asStatements(
        "SET sql_mode = 'NO_BACKSLASH_ESCAPES'",
        "UPDATE (SELECT '\\' s) x, slashed SET n = length('ab')",
        "SET sql_mode = ''",
        "UPDATE (SELECT \"\\\"\" s) x, quoted SET n = length(\"ab\")");
    tables.forEach(table -> source.execute("INSERT INTO " + table + " VALUES (9, 9)"));
    scenario.sync();

    tables.forEach(table -> scenario.assertSame("SELECT * FROM " + table));
  }

  @Test
  @AlsoOnNewest
  void anAlterationAfterStartFromIsRefusedInAnyCharacterSet() throws Exception {
    create(List.of("café"));
    LogPosition start = Binlog.end(source.connect());
    scenario.wholeJob(
        "mode: incremental", "startFrom: \"%s:%d\"".formatted(start.file(), start.offset()));
    scenario.command("validate").succeeded();

    executeIn("ISO-8859-1", "ALTER TABLE café DROP n, ADD n int DEFAULT 5");

    scenario.command("validate").refused("after startFrom");
  }

  @Test
  @AlsoOnNewest
  void aWriteIsFollowedThroughViewsTriggersAndFunctionsAndNoFurther() throws Exception {
    List<String> tables =
        List.of("viewed", "triggered", "called", "selected", "filled", "common", "untouched");
    create(tables);
    source.execute(
        "CREATE TABLE other (id int)",
        "CREATE TABLE other_plain (id int)",
        "CREATE VIEW inner_view AS SELECT * FROM viewed",
        "CREATE VIEW outer_view AS SELECT * FROM inner_view",
        "CREATE PROCEDURE bump() UPDATE triggered SET n = n + 1",
        "CREATE TRIGGER on_other AFTER INSERT ON other FOR EACH ROW CALL bump()");
    for (String table : List.of("called", "selected", "filled")) {
      source.execute(
          "CREATE FUNCTION bump_%1$s() RETURNS int DETERMINISTIC BEGIN UPDATE %1$s SET n = n + 1; RETURN 1; END"
              .formatted(table));
    }
    scenario.job("TableExcludes: [{TableName: \"other.*\"}]");
    scenario.sync();

    asStatements(
        "UPDATE outer_view SET n = 7",
        "INSERT INTO other VALUES (1)",
        "INSERT INTO other_plain VALUES (bump_called())",
        "SELECT bump_selected()",
        // With GTIDs on, Oracle MySQL refuses a function that writes here.
        ServerVersion.MARIADB.isUnderTest()
            ? "CREATE TEMPORARY TABLE other_new SELECT bump_filled() n"
            : "DO bump_filled()",
        ServerVersion.MARIADB.isUnderTest()
            ? "ANALYZE UPDATE common SET n = 7"
            : "WITH one AS (SELECT 1 id) UPDATE common JOIN one USING (id) SET n = 7");

    assertThat(scenario.run().succeeded("copied again").output())
        .doesNotContainPattern("untouched.*(statement|copied again)");
    tables.forEach(table -> scenario.assertSame("SELECT * FROM " + table));
  }

  @Test
  @AlsoOnNewest
  void aTriggerThatIsGoneOrHiddenFromTheUserStillCounts() throws Exception {
    create(List.of("t"));
    String trigger =
        "CREATE TRIGGER on_other AFTER INSERT ON other FOR EACH ROW UPDATE t SET n = n + 1";
    source.execute("CREATE TABLE other (id int)", trigger);
    scenario.job("TableIncludes: [{TableName: t}]");
    scenario.sync();

    asStatements("INSERT INTO other VALUES (1)", "DROP TRIGGER on_other");
    scenario.sync();
    scenario.assertSame("SELECT * FROM t");

    source.execute(
        trigger,
        "CREATE USER %s IDENTIFIED BY 'reader'".formatted(source.namespace),
        "GRANT SELECT, REPLICATION SLAVE, REPLICATION CLIENT%s ON *.* TO %s"
            .formatted(
                ServerVersion.MARIADB.isUnderTest() ? "" : ", XA_RECOVER_ADMIN", source.namespace));
    scenario.sourceLogin(source.url(), source.namespace, "reader");
    scenario.job("TableIncludes: [{TableName: t}]");
    asStatements("INSERT INTO other VALUES (1)");
    scenario.run().succeeded("SELECT, SHOW VIEW, TRIGGER");
    scenario.assertSame("SELECT * FROM t");
  }

  @Test
  void aKeyThatIsDroppedAsAnIndexNoLongerIdentifiesARow() throws Exception {
    create(List.of("a", "b"));
    source.execute(
        "CREATE TABLE c (id int NOT NULL, n int, UNIQUE KEY once (id))",
        "INSERT INTO c VALUES (1, 1)");
    scenario.wholeJob();
    try (JobProcess job = JobProcess.run(scenario)) {
      source.execute("INSERT INTO c VALUES (2, 2)");
      scenario.awaitSame("SELECT * FROM c", "SELECT * FROM c");
      for (Map.Entry<String, String> drop :
          Map.of(
                  "a", "DROP INDEX `PRIMARY` ON a",
                  "b", "ALTER TABLE b DROP KEY `primary`",
                  "c", "DROP INDEX once ON c")
              .entrySet()) {
        String query = "SELECT * FROM " + drop.getKey();
        source.execute(drop.getValue(), "INSERT INTO " + drop.getKey() + " VALUES (1, 2)");
        scenario.awaitSame(query, query);
      }
    }
  }

  private void create(List<String> tables) {
    for (String table : tables) {
      source.execute(
          "CREATE TABLE " + table + " (id int PRIMARY KEY, n int)",
          "INSERT INTO " + table + " VALUES (1, 1)");
    }
  }

  private void asStatements(String... statements) throws SQLException {
    try (Connection session = source.connect()) {
      Sql.execute(session, "SET binlog_format = STATEMENT");
      Sql.execute(session, statements);
    }
  }

  private void executeIn(String encoding, String statement) throws SQLException {
    try (Connection session =
        DriverManager.getConnection(
            source.url() + "/" + source.namespace + "?characterEncoding=" + encoding,
            source.server.user(),
            source.server.password())) {
      Sql.execute(session, statement);
    }
  }
}
