package dev.sievesync.job.engine.mysql.filter;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.sievesync.job.engine.jdbc.Sql;
import dev.sievesync.job.engine.mysql.MySqlSession;
import dev.sievesync.job.testing.AlsoOnNewest;
import dev.sievesync.job.testing.MySqlTestEngine;
import dev.sievesync.job.testing.OnlyOn;
import dev.sievesync.job.testing.ServerVersion;
import dev.sievesync.job.testing.Servers;
import dev.sievesync.job.testing.filter.FilterBench;
import dev.sievesync.udf.filter.RowFilter;
import dev.sievesync.udf.problem.BadInputException;
import dev.sievesync.udf.problem.CannotContinueException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class MySqlFiltersIT {
  private static final String NAME = "filter_cases";
  private static FilterBench bench;

  @BeforeAll
  static void createTable() throws Exception {
    MySqlFilterBenches.createAwkward(Servers.mySql(), NAME);
    bench = MySqlFilterBenches.open(Servers.mySql(), NAME);
  }

  @AfterAll
  static void close() throws SQLException {
    bench.close();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "1 = 1",
        "`id` > 20 and id % 4 = 1",
        "id = '7'",
        "big = 9007199254740993",
        "ubig > 0 and ubig % 4 = 3",
        "price * 3 = 0.3",
        "f > 0.1",
        "price % 0.5 < 0 or price = 0",
        "wide in (null, 0.1) or big in (null, 9007199254740993)",
        "tiny is true",
        "flags = 1",
        "coalesce(i, 0) = 0",
        "i <=> null",
        "`d`>'2021-12-31' and `d`<'2023-04-01'",
        "dt between '2022-12-31' and '2022-12-31 23:59:59'",
        "d <> '1000-01-01' and required is not null",
        "ts >= '2022-12-31 00:00:00'",
        "t < '00:00:00'",
        "general in('BEIJING', '?', '{d}')",
        "uca = 'ss'",
        "latin not like 'a%'",
        "bin = 'a\\\\b'",
        "lower(bin) = 'beijing' or upper(latin_bin) = 'Ä'",
        "char_length(padded) = 1",
        "e in ('A', 'b')"
      })
  void judgesTheCommonCasesInJava(String condition) throws SQLException {
    assertThat(bench.agreeing(condition).asksSource()).isFalse();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "'a' = 'A'",
        "e = 2",
        "s & 1",
        "y = 22",
        "german in ('A', '?', '{d}')",
        "newest in ('A', '😀')",
        "general = 0",
        "(wide between null and 0.1) is null",
        "i / 2 = 3.5",
        "crc32(general) % 4 = 1",
        "unix_timestamp(ts) = 1667092500"
      })
  void asksTheSourceAboutTheRest(String condition) throws SQLException {
    assertThat(bench.agreeing(condition).asksSource()).isTrue();
  }

  /** Oracle MySQL's default mode rejects the literal. */
  @Test
  @OnlyOn(ServerVersion.MARIADB)
  void comparesWithTheZeroDateInJava() throws SQLException {
    assertThat(bench.agreeing("d <> '0000-00-00'").asksSource()).isFalse();
  }

  /** Oracle MySQL has answers of its own to these. */
  @ParameterizedTest
  @AlsoOnNewest
  @ValueSource(
      strings = {
        "ubig in (2, 0, i)",
        "ts0 > '0001-01-01'",
        "not ts <= '1960-01-01'",
        "ts0 >= '1970-01-01'",
        "ts < '2040-01-01'"
      })
  void agreesAtTheEdgesOfAType(String condition) throws SQLException {
    bench.agreeing(condition);
  }

  @Test
  void looksUpTenThousandValues() throws SQLException {
    String values = IntStream.range(0, 10_000).mapToObj(n -> "'" + n + "'").collect(joining(","));
    assertThat(bench.agreeing("general in (" + values + ")").asksSource()).isFalse();
    assertThat(bench.agreeing("i in (" + values.replace("'", "") + ")").asksSource()).isFalse();
    assertThat(bench.agreeing("german in (" + values + ")").asksSource()).isTrue();
  }

  @Test
  void runsTheDeepestConditionsThatItTakes() throws SQLException {
    assertThat(
            bench
                .agreeing("not (i = 1 or i > 0 and ".repeat(64) + "i" + ")".repeat(64))
                .asksSource())
        .isFalse();
    assertThat(bench.agreeing("id" + " + 1".repeat(398) + " > 400").asksSource()).isFalse();
  }

  @Test
  void letsAnOverflowSurface() throws SQLException {
    RowFilter filter = bench.compile("u - 1 > 0");
    assertThatThrownBy(() -> bench.evaluated(filter))
        .isInstanceOf(SQLException.class)
        .hasMessageContaining("out of range");
  }

  @Test
  void pointsAtWhatTheSourceRejects() {
    assertThatThrownBy(() -> bench.compile("id > 1 and (i = 2 or latin = '北京')"))
        .isInstanceOf(BadInputException.class)
        .hasMessageContainingAll("filter_cases.t", "column 28", "latin1");
  }

  @ParameterizedTest
  @ValueSource(strings = {"required is null", "not (required is not null)", "isnull(required)"})
  void refusesANullTestThatMayMeanTheZeroDate(String condition) {
    assertThatThrownBy(() -> bench.compile(condition)).hasMessageContaining("'0000-00-00'");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
"""
flags = '1' | without quotes
dt < '2022-12-31 23:59:59.9999999' | at most six digits
u like '000%' | leading zeros
          u = 1 and u - 2 < 0 | calculate differently
""")
  void refusesWhatItCannotGetRight(String condition, String cause) {
    assertThatThrownBy(() -> bench.compile(condition))
        .isInstanceOf(BadInputException.class)
        .hasMessageContaining(cause);
  }

  @Test
  void sharesOneSessionAndReplacesItWhenItIsDropped() throws Exception {
    try (Connection admin = MySqlFilterBenches.admin(Servers.mySql());
        RowFilter.Evaluator first = bench.open(bench.compile("y = 22"));
        RowFilter.Evaluator second = bench.open(bench.compile("e = 2"));
        RowFilter.Evaluator third = bench.open(bench.compile("s & 1"))) {
      List<Long> before = sessions(admin);
      List<Integer> answer = bench.evaluated(first);
      assertThat(bench.evaluated(second)).isEqualTo(bench.selected("e = 2"));
      List<Long> opened = new ArrayList<>(sessions(admin));
      opened.removeAll(before);
      assertThat(opened).hasSize(1);

      Sql.execute(admin, "KILL " + opened.get(0));
      await().until(() -> !sessions(admin).contains(opened.get(0)));
      assertThat(bench.evaluated(first)).isEqualTo(answer);
      assertThat(sessions(admin)).as("answered from memory").isSubsetOf(before);
      assertThat(bench.evaluated(third)).isEqualTo(bench.selected("s & 1"));
    }
  }

  private static List<Long> sessions(Connection admin) throws SQLException {
    return MySqlSession.list(admin).stream()
        .filter(session -> session.user().equals(NAME))
        .map(MySqlSession::id)
        .toList();
  }

  @Test
  void asksAboutManyRowsAndLargeOnesInSeveralBatches() throws Exception {
    MySqlFilterBenches.create(
        Servers.mySql(),
        "filter_batches",
        "CREATE TABLE t (id int PRIMARY KEY, body longtext)",
        "INSERT INTO t SELECT n, CONCAT(n, REPEAT('a', IF(n % 900, 9, 2000000))) FROM "
            + new MySqlTestEngine().series(3500));
    try (FilterBench large = MySqlFilterBenches.open(Servers.mySql(), "filter_batches")) {
      for (String condition :
          List.of("crc32(body) % 2", "body not like '" + "%a".repeat(30) + "%b' and id % 900")) {
        assertThat(large.evaluated(large.compile(condition)))
            .isNotEmpty()
            .isEqualTo(large.selected(condition.replaceFirst("body not like .* and", "")));
      }
    }
  }

  /** Bound in a statement, a value takes twice its size. */
  @Test
  @AlsoOnNewest
  void asksAboutValuesThatNoPacketCouldHold() throws Exception {
    MySqlFilterBenches.create(
        Servers.mySql(),
        "filter_large",
        "CREATE TABLE t (id int PRIMARY KEY, body longtext, bytes longblob)",
        "INSERT INTO t VALUES (1, REPEAT('é', 1500000), REPEAT(x'ff00', 1500000)),"
            + " (2, REPEAT('é', 1500001), ''), (3, NULL, NULL)");
    String condition = "char_length(body) = 1500000 and crc32(bytes) > 0 or body is null";
    try (Connection admin = MySqlFilterBenches.admin(Servers.mySql());
        FilterBench large = MySqlFilterBenches.open(Servers.mySql(), "filter_large")) {
      RowFilter filter = large.compile(condition);
      String usual = Sql.string(admin, "SELECT @@GLOBAL.max_allowed_packet");
      try {
        Sql.execute(admin, "SET GLOBAL max_allowed_packet = 4 * 1024 * 1024");
        assertThat(large.evaluated(filter))
            .containsExactly(1, 3)
            .isEqualTo(large.selected(condition));

        Sql.execute(admin, "SET GLOBAL max_allowed_packet = 2 * 1024 * 1024");
        assertThatThrownBy(() -> large.evaluated(filter))
            .hasMessageContainingAll("filter_large.t", "column body", "max_allowed_packet");
      } finally {
        Sql.execute(admin, "SET GLOBAL max_allowed_packet = " + usual);
      }
    }
  }

  @Test
  void readsColumnsWithOddNames() throws Exception {
    MySqlFilterBenches.create(
        Servers.mySql(),
        "filter_names",
        "CREATE TABLE t (id int PRIMARY KEY, n int, `it's?` int, `a``{b}` int, `select` int, 城市"
            + " int)",
        "INSERT INTO t VALUES (1, 1, 1, 1, 1, 1), (2, 1, 1, 1, 1, 0)");
    try (FilterBench odd = MySqlFilterBenches.open(Servers.mySql(), "filter_names")) {
      RowFilter filter =
          odd.compile("t.n & `it's?` & `a``{b}` & `select` & 城市 and length('{d x}') = 5");
      assertThat(odd.copied(filter)).containsExactly(1).isEqualTo(odd.evaluated(filter));
    }
  }

  @Test
  void stopsAtADateThatTheSourceWouldChangeOnItsWayIn() throws Exception {
    MySqlFilterBenches.create(
        Servers.mySql(),
        "filter_lax",
        "SET sql_mode = 'ALLOW_INVALID_DATES'",
        "CREATE TABLE t (id int PRIMARY KEY, d date)",
        "INSERT INTO t VALUES (1, '2022-02-31')");
    try (FilterBench lax = MySqlFilterBenches.open(Servers.mySql(), "filter_lax")) {
      assertThat(lax.evaluated(lax.compile("d > '2022-02-28'")))
          .containsExactly(1)
          .isEqualTo(lax.selected("d > '2022-02-28'"));
      assertThatThrownBy(() -> lax.evaluated(lax.compile("year(d) = 2022")))
          .isInstanceOf(CannotContinueException.class)
          .hasMessageContaining("column d holds a date")
          .hasMessageNotContaining("2022-02-31");
    }
  }
}
