package dev.sievesync.job.engine;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sievesync.job.testing.MariaDbTestEngine;
import dev.sievesync.job.testing.PostgresTestEngine;
import dev.sievesync.job.testing.Scenario;
import dev.sievesync.job.testing.Stories;
import java.io.IOException;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Types that only one engine has, and values that the other cannot hold. */
class CrossEngineValuesIT {

  @Nested
  class IntoPostgres extends Stories {
    IntoPostgres() {
      super(new MariaDbTestEngine(), new PostgresTestEngine());
    }

    @Test
    void typesLoseNothing() throws Exception {
      source.execute(
          "CREATE TABLE t (id int PRIMARY KEY, a tinyint(1), b bigint unsigned, c float, d bit(4),"
              + " e time(1), f timestamp(3) null, g enum('x,y'), h uuid, i char(3))");
      assertArrives(
          scenario,
          "2, 18446744073709551615, 16777216, b'0010', '-100:30:00.5', '2020-06-01 12:00:00.25', 1,"
              + " '123e4567-e89b-12d3-a456-426655440000', 'a'",
          "concat_ws('|', a, b, c::float8, d, e, f, g, h, i)",
          "2|18446744073709551615|16777216|0010|-100:30:00.5|2020-06-01"
              + " 12:00:00.25+00|x,y|123e4567-e89b-12d3-a456-426655440000|a");
    }

    @ParameterizedTest
    @CsvSource(
        delimiter = '|',
        quoteCharacter = '"',
        value = {"date | '0000-00-00' | out of range", "text | concat('a', char(0)) | 0x00"})
    void aValueThatDoesNotFitStopsTheJob(String type, String value, String cause) throws Exception {
      assertRefused(scenario, type, value, cause);
    }
  }

  @Nested
  class IntoMySql extends Stories {
    IntoMySql() {
      super(new PostgresTestEngine(), new MariaDbTestEngine());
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
          "date | '0044-03-15 BC' | Incorrect date",
          "timestamptz | 'infinity' | Incorrect datetime",
          "real | 'NaN' | `v`"
        })
    void aValueThatDoesNotFitStopsTheJob(String type, String value, String cause) throws Exception {
      assertRefused(scenario, type, value, cause);
    }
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

    scenario.run().failed(".t", "id = 3", cause);
    assertThat(scenario.destination.enter().rows("SELECT id FROM t WHERE id = 3")).isEmpty();
  }
}
