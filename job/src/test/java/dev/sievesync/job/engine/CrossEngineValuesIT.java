package dev.sievesync.job.engine;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sievesync.job.engine.mysql.MySqlTypesIT;
import dev.sievesync.job.engine.postgres.PostgresTypesIT;
import dev.sievesync.job.testing.MySqlTestEngine;
import dev.sievesync.job.testing.PostgresTestEngine;
import dev.sievesync.job.testing.Scenario;
import dev.sievesync.job.testing.Stories;
import dev.sievesync.job.testing.TypeTable;
import java.io.IOException;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Types that only one engine has, and values that the other cannot hold. */
class CrossEngineValuesIT {
  /** Oracle MySQL's TIME_TO_SEC drops the fraction. */
  private static final String MYSQL_SECONDS =
      "IF(LEFT(%1$s, 1) = '-', -1, 1) * (HOUR(%1$s) * 3600 + MINUTE(%1$s) * 60 + SECOND(%1$s) +"
          + " MICROSECOND(%1$s) * 0.000001)";

  @Nested
  class IntoPostgres extends Stories {
    IntoPostgres() {
      super(new MySqlTestEngine(), new PostgresTestEngine());
    }

    @Test
    void typesLoseNothing() throws Exception {
      source.execute(
          "CREATE TABLE t (id int PRIMARY KEY, a tinyint(1), b bigint unsigned, c float, d bit(4),"
              + " e time(1), f timestamp(3) null, g enum('x,y'), h "
              + source.engine.uuid()
              + ", i char(3))");
      assertArrives(
          scenario,
          "2, 18446744073709551615, 16777216, b'0010', '-100:30:00.5', '2020-06-01 12:00:00.25', 1,"
              + " '123e4567-e89b-12d3-a456-426655440000', 'a'",
          "concat_ws('|', a, b, c::float8, d, e, f, g, h, i)",
          "2|18446744073709551615|16777216|0010|-100:30:00.5|2020-06-01"
              + " 12:00:00.25+00|x,y|123e4567-e89b-12d3-a456-426655440000|a");
    }

    @Test
    void everyTypeArrivesAndWhatDoesNotFitCanBeNull() throws Exception {
      TypeTable table = syncTwice(scenario, MySqlTypesIT.createTable(source));

      scenario.assertSame(
          table.select(IntoPostgres::inMySql), table.select(IntoPostgres::inPostgres));
    }

    private static String inMySql(String column, String type) {
      return (switch (family(type)) {
            case "date", "datetime" ->
                "IF(MONTH(%1$s) = 0, NULL, DATE_FORMAT(%1$s, '%%Y-%%m-%%d %%T.%%f'))";
            case "timestamp" -> "NULLIF(CAST(UNIX_TIMESTAMP(%s) AS DECIMAL(20,6)), 0)";
            case "time" -> MYSQL_SECONDS;
            case "float", "double" -> "%s + 0e0";
            case "bit", "int", "decimal", "year" -> "%s + 0";
            // The plain driver reads latin1 by Java's table.
            case "varchar" -> "CONVERT(%s USING utf8mb4)";
            case "mediumtext" -> "IF(INSTR(BINARY %1$s, CHAR(0)), NULL, %1$s)";
            default -> "%s";
          })
          .formatted(column);
    }

    private static String inPostgres(String column, String type) {
      return (switch (family(type)) {
            case "date", "datetime" -> "to_char(%s::timestamp, 'YYYY-MM-DD HH24:MI:SS.US')";
            case "timestamp", "time" -> "extract(epoch FROM %s)::numeric(20,6)";
            case "float" -> "%s::float8";
            case "bit" ->
                "(lpad(%1$s::text, 64, '0')::bit(64)::bigint + 2::numeric ^ 64)::numeric(21) %%"
                    + " (2::numeric ^ 64)::numeric(21)";
            default -> "%s";
          })
          .formatted(column);
    }

    @Test
    void theSettingLetsAStoppedJobGoOnButNeverMapsAKey() throws Exception {
      source.execute("CREATE TABLE t (k date PRIMARY KEY, v date NOT NULL)");
      scenario.wholeJob();
      scenario.sync();
      source.execute("INSERT INTO t VALUES ('2020-01-01', '0000-00-00')");
      scenario.run().failed("k = 2020-01-01", "\"v\"", "unfitValues: set-null");

      scenario.wholeJob("unfitValues: set-null");
      destination.execute(
          scenario
              .run()
              .refused("is NOT NULL, and `unfitValues: set-null` writes NULL")
              .remedies());
      scenario.sync();
      assertThat(destination.rows("SELECT * FROM t")).containsExactly("2020-01-01|<null>");

      source.execute("INSERT INTO t VALUES ('0000-00-00', '2020-01-01')");
      scenario.run().failed("the column \"k\"");
    }

    @ParameterizedTest
    @CsvSource(
        delimiter = '|',
        quoteCharacter = '"',
        value = {"date | '0000-00-00' | has no date", "text | concat('a', char(0)) | 0x00"})
    void aValueThatDoesNotFitStopsTheJob(String type, String value, String cause) throws Exception {
      assertRefused(scenario, type, value, cause);
    }
  }

  @Nested
  class IntoMySql extends Stories {
    IntoMySql() {
      super(new PostgresTestEngine(), new MySqlTestEngine());
    }

    @Test
    void typesLoseNothing() throws Exception {
      source.execute(
          "CREATE TABLE t (id int PRIMARY KEY, a boolean, b numeric, c real, d bit(4), e time, f"
              + " timestamptz, g int[], h uuid, i char(3), j jsonb)");
      assertArrives(
          scenario,
          "true, 0.125, 3.4028235e38, B'0010', '24:00', '2120-06-01 14:00:00.25+02', '{1,2}',"
              + " '123e4567-e89b-12d3-a456-426655440000', 'a', '[1]'",
          "concat_ws('|', a, b = 0.125, c + 0e0, d + 0, e, f, g, h, i, j)",
          "1|1|3.4028234663852886e38|2|24:00:00.000000|2120-06-01"
              + " 12:00:00.250000|{1,2}|123e4567-e89b-12d3-a456-426655440000|a  |[1]");
    }

    @Test
    void everyTypeArrivesAndWhatDoesNotFitCanBeNull() throws Exception {
      TypeTable table = syncTwice(scenario, PostgresTypesIT.createTable(source));

      scenario.assertSame(table.select(IntoMySql::inPostgres), table.select(IntoMySql::inMySql));
    }

    private static String inPostgres(String column, String type) {
      return (switch (type) {
            case "boolean" -> "%s::int";
            case "numeric" ->
                "CASE WHEN abs(%1$s) BETWEEN 1e-30 AND 1e35 THEN %1$s::numeric(65,30) END";
            case "real", "double precision" ->
                "CASE WHEN abs(%1$s) < 'Infinity' THEN %1$s::float8 + 0 END";
            case "bit(3)" -> "%s::int";
            case "bytea" -> "%s";
            case "time" -> "extract(epoch FROM %s)::numeric(20,6)";
            case "date", "timestamp", "timestamptz" ->
                "CASE WHEN %1$s BETWEEN '0001-01-01' AND '9999-12-31' THEN to_char(%1$s,"
                    + " 'YYYY-MM-DD HH24:MI:SS.US') END";
            default -> "CASE WHEN num_nonnulls(%1$s) = 1 THEN format('%%s', %1$s) END";
          })
          .formatted(column);
    }

    private static String inMySql(String column, String type) {
      return (switch (type) {
            case "boolean", "bit(3)" -> "%s + 0";
            case "real", "double precision" -> "%s + 0e0";
            case "time" -> MYSQL_SECONDS;
            case "date", "timestamp", "timestamptz" -> "DATE_FORMAT(%s, '%%Y-%%m-%%d %%T.%%f')";
            default -> "%s";
          })
          .formatted(column);
    }

    @Test
    void keysThatDifferOnlyInCaseOrSpacesStayApart() throws Exception {
      source.execute(
          "CREATE TABLE t (k text PRIMARY KEY)",
          "INSERT INTO t VALUES ('a'), ('A'), ('a '), ('á')");
      scenario.wholeJob();
      scenario.sync();
      source.execute("DELETE FROM t WHERE k = 'A'", "INSERT INTO t VALUES ('a  ')");
      scenario.sync();

      scenario.assertSame("SELECT * FROM t");
    }

    @Test
    void aCoarserKeyOfTheUsersOwnTableIsACollision() throws Exception {
      source.execute(
          "CREATE TABLE t (k varchar(5) PRIMARY KEY)", "INSERT INTO t VALUES ('a'), ('A')");
      destination.create();
      destination.execute("CREATE TABLE t (k varchar(5) COLLATE utf8mb4_general_ci PRIMARY KEY)");
      scenario.wholeJob();

      scenario.run().failed("two source rows have the key");
    }

    @ParameterizedTest
    @CsvSource(
        delimiter = '|',
        quoteCharacter = '"',
        value = {
          "numeric | 1e-31 | would round",
          "numeric | 'NaN' | no number",
          "date | '0044-03-15 BC' | has no date",
          "timestamptz | 'infinity' | has no date",
          "real | 'NaN' | no number"
        })
    void aValueThatDoesNotFitStopsTheJob(String type, String value, String cause) throws Exception {
      assertRefused(scenario, type, value, cause);
    }
  }

  private static TypeTable syncTwice(Scenario scenario, TypeTable table) throws IOException {
    scenario.wholeJob("unfitValues: set-null");
    for (int firstId : new int[] {0, 100}) {
      table.insert(firstId);
      scenario.sync();
    }
    table.multiply();
    scenario.sync();
    scenario.command("verify").succeeded("NULL counts as right");
    return table;
  }

  private static String family(String type) {
    return type.split("[ (]", -1)[0];
  }

  private static void assertArrives(Scenario scenario, String values, String item, String expected)
      throws IOException {
    scenario.wholeJob();
    for (int id = 1; id <= 2; id++) {
      scenario.source.execute("INSERT INTO t VALUES (" + id + ", " + values + ")");
      scenario.sync();
    }
    assertThat(scenario.destination.rows("SELECT " + item + " FROM t"))
        .containsExactly(expected, expected);
  }

  private static void assertRefused(Scenario scenario, String type, String value, String cause)
      throws IOException {
    scenario.source.execute(
        "CREATE TABLE t (id int PRIMARY KEY, v " + type + ")",
        "INSERT INTO t VALUES (1, NULL), (2, NULL), (3, " + value + "), (4, NULL)");
    scenario.wholeJob();

    scenario.run().failed(".t", "id = 3", "the column \"v\"", cause);
    assertThat(scenario.destination.enter().rows("SELECT id FROM t WHERE id = 3")).isEmpty();
  }
}
