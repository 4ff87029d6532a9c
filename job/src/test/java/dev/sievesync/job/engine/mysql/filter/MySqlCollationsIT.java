package dev.sievesync.job.engine.mysql.filter;

import static dev.sievesync.job.testing.ServerVersion.MARIADB;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sievesync.job.testing.MySqlTestEngine;
import dev.sievesync.job.testing.Servers;
import dev.sievesync.job.testing.filter.FilterBench;
import dev.sievesync.udf.filter.RowFilter;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Every collation that Java compares under, against the server, character by character. */
class MySqlCollationsIT {
  static List<String> collations() {
    return Stream.concat(
            Stream.of("utf8mb3_", "utf8mb4_")
                .flatMap(
                    charset ->
                        Stream.of(
                                "bin",
                                "nopad_bin",
                                "general_ci",
                                "general_nopad_ci",
                                "unicode_ci",
                                "unicode_nopad_ci")
                            .map(charset::concat)),
            Stream.of(
                "latin1_bin",
                "latin1_nopad_bin",
                "latin1_swedish_ci",
                "latin1_swedish_nopad_ci",
                "latin1_general_ci",
                "latin1_general_cs",
                "ascii_bin",
                "ascii_general_ci"))
        .filter(name -> MARIADB.isUnderTest() || !name.contains("nopad"))
        .toList();
  }

  /** Each row holds a character, and its neighbour beside an {@code s}. */
  @ParameterizedTest
  @MethodSource("collations")
  void comparesAsTheServerDoes(String collation) throws Exception {
    String name = "f_" + collation;
    MySqlFilterBenches.create(
        Servers.mySql(),
        name,
        "SET sql_mode = ''",
        "CREATE TABLE t (id int PRIMARY KEY, a varchar(2), b varchar(2)) COLLATE " + collation,
        """
        INSERT INTO t SELECT seq, CHAR(seq USING utf32), CONCAT('s', CHAR(seq + 1 USING utf32))
        FROM (SELECT n - 1 seq FROM %s) points WHERE (seq < 1500 OR seq %% 41 = 0) AND seq NOT BETWEEN 55295 AND 57343
        """
            .formatted(new MySqlTestEngine().series(70_000)));
    try (FilterBench bench = MySqlFilterBenches.open(Servers.mySql(), name)) {
      for (String condition :
          List.of(
              "a in ('a', 's', 'ss', 'y', '')",
              "a < b",
              "b > 's'",
              "b = 's'",
              "a between '5' and 'k'",
              "a like 's' or a like 'I' or a like ' ' or b like '_e'",
              "lower(a) = a",
              "upper(b) > b or upper(a) = 'I'")) {
        RowFilter filter = bench.compile(condition);
        assertThat(filter.asksSource()).isFalse();
        assertThat(bench.evaluated(filter)).as(condition).isEqualTo(bench.selected(condition));
      }
    }
  }
}
