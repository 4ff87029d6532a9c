package dev.sievesync.job.engine.mysql;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sievesync.job.demo.ThrowawayServer;
import dev.sievesync.job.testing.MySqlTestEngine;
import dev.sievesync.job.testing.Scenario;
import dev.sievesync.job.testing.Servers;
import java.nio.file.Path;
import java.util.Locale;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A server with lower_case_table_names=1, at both ends. */
class LetterCaseIT {
  @Test
  void namesMatchAsTheServerMatchesThem(@TempDir Path folder) throws Exception {
    try (ThrowawayServer server = Servers.startMySql("--lower-case-table-names=1");
        Scenario scenario = new Scenario(on(server), on(server), folder)) {
      scenario.source.execute(
          "CREATE TABLE Cards (pan int PRIMARY KEY)",
          "CREATE TABLE Tmp_1 (a int PRIMARY KEY)",
          "CREATE TABLE ΟΔΟΣ (b int PRIMARY KEY)",
          "CREATE TABLE İL (c int PRIMARY KEY)",
          "CREATE TABLE Users (id int PRIMARY KEY, secret int)",
          "CREATE TABLE Orders (n int PRIMARY KEY, u int, FOREIGN KEY (u) REFERENCES %s.USERS (id) ON DELETE CASCADE)"
              .formatted(scenario.source.namespace.toUpperCase(Locale.ROOT)),
          "INSERT INTO users VALUES (1, 1), (2, 2), (3, 3)",
          "INSERT INTO orders VALUES (1, 1), (2, 2), (3, 3)",
          "INSERT INTO İL VALUES (1)");
      scenario.objects(
          """
          [{DBName: %s, NewDBName: %s, AllTable: true,
            TableIncludes: [{TableName: USERS, NewTableName: People, FilterCondition: id > 1,
                             ColumnExcludes: [{ColumnName: secret}]}],
            TableExcludes: [{TableName: Cards}, {TableName: "TMP_.*"}, {TableName: ΟΔΟΣ}]}]\
          """
              .formatted(
                  scenario.source.namespace.toUpperCase(Locale.ROOT),
                  scenario.destination.namespace.toUpperCase(Locale.ROOT)));
      scenario.sync();

      scenario.source.execute(
          "DELETE FROM USERS WHERE id = 2",
          "INSERT INTO Users VALUES (4, 4)",
          "TRUNCATE İL",
          "INSERT INTO İL VALUES (2)",
          "CREATE TABLE TMP_2 (d int PRIMARY KEY)");
      scenario.sync();
      assertThat(scenario.destination.rows("SHOW TABLES"))
          .containsExactlyInAnyOrder("il", "orders", "people");
      scenario.assertSame("SELECT id FROM users WHERE id > 1", "SELECT * FROM people");
      scenario.assertSame("SELECT * FROM orders");
      scenario.assertSame("SELECT * FROM İL");
      scenario.command("verify").succeeded();
    }
  }

  private static MySqlTestEngine on(ThrowawayServer server) {
    return new MySqlTestEngine() {
      @Override
      public ThrowawayServer server(String role) {
        return server;
      }
    };
  }
}
