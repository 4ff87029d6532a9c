package dev.sievesync.job.engine.postgres.filter;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sievesync.job.engine.jdbc.Sql;
import dev.sievesync.job.testing.OnlyOn;
import dev.sievesync.job.testing.ServerVersion;
import dev.sievesync.job.testing.Servers;
import dev.sievesync.job.testing.filter.FilterBench;
import dev.sievesync.udf.filter.RowFilter;
import dev.sievesync.udf.problem.BadInputException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class PostgresFiltersIT {
  private static final String NAME = "filter_cases";
  private static FilterBench bench;

  @BeforeAll
  static void createTable() throws Exception {
    PostgresFilterBenches.createAwkward(Servers.postgres(), NAME);
    bench = PostgresFilterBenches.open(Servers.postgres(), NAME);
  }

  @AfterAll
  static void close() throws SQLException {
    bench.close();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "true",
        "id > 20 and id % 4 = 1 and id / 2 > 3",
        "big = 9007199254740993",
        "wide > 1",
        "wide * 2 > 1",
        "f > 0.1",
        "flag and i is distinct from 1",
        "d = '2022-12-31 12:00:00'",
        "dt between date '2022-12-31' and date '2023-01-01'",
        "ts = '2022-10-30 02:30:00'",
        "ts < '2022-12-31T00:00:00Z'",
        "t > '12:00:00'",
        "icu in ('beijing', '?', '{d}', 'a\\')",
        "icu not like 'a%'",
        "plain > 'a'",
        "padded = 'a  '",
        "lower(plain) = 'beijing' or c ilike 'A_'",
        "e > 'ok'",
        "uid = 'FFFFFFFF-0000-4000-8000-000000000001'"
      })
  void judgesTheCommonCasesInJava(String condition) throws SQLException {
    assertThat(bench.agreeing(condition).asksSource()).isFalse();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "'a' < 'b'",
        "icu > 'a'",
        "lower(icu) = 'ä'",
        "loose in ('A', '?', '{d}')",
        "ci = 'BEIJING'",
        "ts::date = '2022-12-31'",
        "ts = dt",
        "twin is null",
        "doc ->> 'a' = '1'"
      })
  void asksTheSourceAboutTheRest(String condition) throws SQLException {
    assertThat(bench.agreeing(condition).asksSource()).isTrue();
  }

  @Test
  void looksUpTenThousandValues() throws SQLException {
    String values = IntStream.range(0, 10_000).mapToObj(n -> "'" + n + "'").collect(joining(","));
    assertThat(bench.agreeing("icu in (" + values + ")").asksSource()).isFalse();
    assertThat(bench.agreeing("ci in (" + values + ")").asksSource()).isTrue();
  }

  @ParameterizedTest
  @CsvSource({"1 / i > 0, division by zero", "i + 1 > 0, out of range", "-small > 0, out of range"})
  void letsARowsErrorSurface(String condition, String error) throws SQLException {
    RowFilter filter = bench.compile(condition);
    assertThatThrownBy(() -> bench.evaluated(filter))
        .isInstanceOf(SQLException.class)
        .hasMessageContaining(error);
  }

  @Test
  void pointsAtWhatTheSourceRejects() {
    assertThatThrownBy(() -> bench.compile("id > 1 and (i = 2 or plain = 5)"))
        .isInstanceOf(BadInputException.class)
        .hasMessageContainingAll("filter_cases.public.t", "column 28", "text = integer");
  }

  @Test
  void setsTheZoneOnlyWhereItMatters() throws SQLException {
    assertThat(bench.compile("ts is null and dt > '2022-12-31'").sessionSettings()).isEmpty();
    assertThat(bench.compile("ts > '2022-12-31'").sessionSettings())
        .containsExactly("SET TimeZone = 'Europe/Berlin'");
  }

  @Test
  void asksAboutALabelThatWasAddedLater() throws Exception {
    PostgresFilterBenches.create(
        Servers.postgres(),
        "filter_labels",
        "CREATE TYPE size AS ENUM ('s', 'l')",
        "CREATE TABLE t (id int, size size, opens timetz)");
    RowFilter filter;
    try (FilterBench before = PostgresFilterBenches.open(Servers.postgres(), "filter_labels")) {
      filter = before.compile("size < 'l'");
      assertThatThrownBy(() -> before.compile("opens > '10:00'"))
          .hasMessageContaining("Cast it to time");
    }
    try (Connection admin = Servers.postgres().connect("filter_labels")) {
      Sql.execute(
          admin,
          "ALTER TYPE size ADD VALUE 'm' BEFORE 'l'",
          "ALTER TYPE size ADD VALUE 'xl'",
          "INSERT INTO t VALUES (1, 's'), (2, 'm'), (3, 'l'), (4, 'xl')");
    }
    try (FilterBench after = PostgresFilterBenches.open(Servers.postgres(), "filter_labels")) {
      assertThat(after.evaluated(filter)).containsExactly(1, 2);
    }
  }

  @Test
  @OnlyOn(ServerVersion.POSTGRES_15_OR_LATER)
  void followsTheDatabasesOwnCollation() throws Exception {
    try (Connection admin = Servers.postgres().connect("postgres")) {
      Sql.execute(
          admin,
          "CREATE DATABASE filter_icu TEMPLATE template0 LOCALE_PROVIDER icu ICU_LOCALE 'en'",
          "CREATE ROLE filter_icu SUPERUSER LOGIN PASSWORD 'reader'");
    }
    try (Connection admin = Servers.postgres().connect("filter_icu")) {
      Sql.execute(admin, "CREATE TABLE t AS VALUES (1, 'B')", "ALTER TABLE t RENAME column1 TO id");
    }
    try (FilterBench icu = PostgresFilterBenches.open(Servers.postgres(), "filter_icu")) {
      assertThat(icu.evaluated(icu.compile("column2 > 'a'"))).containsExactly(1);
    }
  }
}
