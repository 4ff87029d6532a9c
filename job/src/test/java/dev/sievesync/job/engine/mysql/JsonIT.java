package dev.sievesync.job.engine.mysql;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sievesync.job.testing.MySqlTestEngine;
import dev.sievesync.job.testing.OnlyOn;
import dev.sievesync.job.testing.PostgresTestEngine;
import dev.sievesync.job.testing.Scenario;
import dev.sievesync.job.testing.ServerVersion;
import dev.sievesync.job.testing.Side;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/**
 * Random documents go through the copy and the log, and what the source prints is the judge. {@code
 * -Dsievesync.seed} gives other documents, and {@code -Dsievesync.documents} more.
 */
@Timeout(600)
@OnlyOn(ServerVersion.ORACLE_MYSQL)
class JsonIT {
  private static final long SEED = Long.getLong("sievesync.seed", 1);
  private static final int DOCUMENTS = Integer.getInteger("sievesync.documents", 60);

  /** It turns on every character of the printed document, and on types that the text hides. */
  private static final String FILTER =
      "crc32(concat_ws(',', json_unquote(json_extract(doc, '$')), json_type(doc),"
          + " json_type(json_extract(doc, '$[0]')), json_type(json_extract(doc, '$[1]')),"
          + " json_type(json_extract(doc, '$.a')),"
          + " json_extract(doc, '$[2]') > '2000-01-01')) % 2 = 0";

  private static final List<String> TABLES = List.of("keyed", "keyless", "filtered");

  private final RandomJson random = new RandomJson(SEED);
  @TempDir private Path folder;

  @Test
  void mySqlPrintsWhatTheSourceDoes() throws Exception {
    try (Scenario scenario = new Scenario(new MySqlTestEngine(), new MySqlTestEngine(), folder)) {
      exercise(scenario, (table, query) -> scenario.assertSame(query, "SELECT * FROM " + table));

      // Through its text, a document's decimals become doubles.
      scenario.destination.execute("UPDATE keyed SET doc = CAST(CAST(doc AS CHAR) AS JSON)");
      scenario.command("verify").failed();
      scenario.command("verify", "--repair");
      scenario.assertSame("SELECT * FROM keyed");
    }
  }

  @Test
  void postgresHoldsWhatItMakesOfTheSourcesText() throws Exception {
    try (Scenario scenario =
        new Scenario(new MySqlTestEngine(), new PostgresTestEngine(), folder)) {
      exercise(
          scenario,
          (table, query) -> {
            Side destination = scenario.destination;
            destination.execute("CREATE TEMP TABLE expected (LIKE " + table + ")");
            try (var connection = scenario.source.connect();
                var statement = connection.createStatement();
                var rows = statement.executeQuery(query)) {
              while (rows.next()) {
                destination.update(
                    "INSERT INTO expected VALUES (?, ?::jsonb, ?::jsonb)",
                    rows.getInt(1),
                    rows.getString(2),
                    rows.getString(3));
              }
            }
            assertThat(destination.rows("SELECT * FROM " + table))
                .isNotEmpty()
                .containsExactlyInAnyOrderElementsOf(destination.rows("SELECT * FROM expected"));
            destination.execute("DROP TABLE expected");
          });
    }
  }

  /** PostgreSQL's json keeps its text as it was typed, in spellings that MySQL never prints. */
  @Test
  void aJsonColumnOfTheUsersOwnTakesPostgresText() throws Exception {
    try (Scenario scenario =
        new Scenario(new PostgresTestEngine(), new MySqlTestEngine(), folder)) {
      scenario.source.execute(
          "CREATE TABLE t (id int PRIMARY KEY, doc json)",
          "INSERT INTO t VALUES (1, '[1E5]'), (2, '{\"caf\\u00e9\": 1.50, \"\\u8ba2é\": 2.50}')");
      scenario.destination.create();
      scenario.destination.execute("CREATE TABLE t (id int PRIMARY KEY, doc json)");
      scenario.wholeJob();
      scenario.sync();

      assertThat(scenario.destination.rows("SELECT CAST(doc AS CHAR) FROM t ORDER BY id"))
          .containsExactly("[100000.0]", "{\"café\": 1.50, \"订é\": 2.50}");
    }
  }

  private interface Comparison {
    void assertHolds(String table, String sourceQuery) throws SQLException;
  }

  private void exercise(Scenario scenario, Comparison comparison) throws Exception {
    Side source = scenario.source;
    source.execute(
        "CREATE TABLE keyed (id int PRIMARY KEY, other json, doc json)",
        "CREATE TABLE keyless (id int, other json, doc json)",
        "CREATE TABLE filtered LIKE keyless",
        "CREATE TEMPORARY TABLE typed (a timestamp(3), b bit(9), c blob, d binary(2), e year, f"
            + " float, g enum('é'), h point, i decimal(5, 2), j date, k tinyint unsigned, l text"
            + " CHARSET latin1)",
        "INSERT INTO typed VALUES ('2038-01-19 03:14:07.5', 257, 'blob', 'a', 2024, 0.1, 'é',"
            + " point(1, 2.5), -0.5, '0000-00-00', 255, 'ÿ')");
    insert(source, 0);
    scenario.job(
        "AllTable: true, TableIncludes: [{TableName: filtered, FilterCondition: \"%s\"}]"
            .formatted(FILTER));
    scenario.sync();
    compare(comparison);

    String[] start = source.rows("SHOW BINARY LOG STATUS").get(0).split("\\|", -1);
    insert(source, 1);
    change(source);
    source.execute("SET binlog_row_value_options = PARTIAL_JSON");
    change(source);
    source.execute("SET binlog_transaction_compression = ON");
    change(source);
    TABLES.forEach(table -> source.execute("DELETE FROM " + table + " WHERE id % 7 IN (3, -1)"));
    assertThat(scenario.run().succeeded().output()).doesNotContain("copied again");
    compare(comparison);
    scenario.command("verify").succeeded();
    assertThat(source.rows("SHOW BINLOG EVENTS IN '" + start[0] + "' FROM " + start[1]).toString())
        .contains("Update_rows_partial", "Transaction_payload");
  }

  private void insert(Side source, int round) {
    int first = round * DOCUMENTS;
    for (int id = first; id < first + DOCUMENTS; id++) {
      String document =
          switch (id % 20) {
            case 0, 1 -> random.largeDocument();
            case 2 -> "JSON_ARRAY(" + RandomJson.list(500, random::doubleLiteral) + ")";
            case 3, 4 -> "JSON_ARRAY(" + RandomJson.list(100, random::scalar) + ")";
            default -> random.document();
          };
      source.execute(
          "INSERT INTO keyed VALUES (%d, %s, %s)".formatted(id, random.document(), document));
    }
    String added = " SELECT * FROM keyed WHERE id >= " + first;
    source.execute(
        "INSERT INTO keyless" + added,
        "INSERT INTO keyless" + added + " AND id % 3 = 0",
        "INSERT INTO filtered" + added);
    // The scalars that only a column can give, and as deep a document as the server takes.
    for (String table : List.of("keyed", "keyless")) {
      source.execute(
          "INSERT INTO %s SELECT %d, JSON_ARRAY(a, b, c, d, e, f, g, h, i, j, k, l), %s19.90%s FROM typed"
              .formatted(table, -1 - round, "JSON_ARRAY(".repeat(100), ")".repeat(100)));
    }
  }

  private void change(Side source) {
    for (int part = 0; part < DOCUMENTS / 3; part++) {
      String assignments =
          "doc = "
              + random.change("doc")
              + (part % 2 == 0 ? "" : ", other = " + random.change("other"));
      for (String table : TABLES) {
        source.execute(
            "UPDATE %s SET %s WHERE id %% %d = %d"
                .formatted(table, assignments, DOCUMENTS / 3 + 1, part));
      }
    }
  }

  private static void compare(Comparison comparison) throws SQLException {
    for (String table : TABLES) {
      comparison.assertHolds(
          table, "SELECT * FROM " + table + (table.equals("filtered") ? " WHERE " + FILTER : ""));
    }
  }
}
