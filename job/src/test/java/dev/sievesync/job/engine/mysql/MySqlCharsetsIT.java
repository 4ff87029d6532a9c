package dev.sievesync.job.engine.mysql;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sievesync.job.testing.AlsoOnNewest;
import dev.sievesync.job.testing.MySqlTestEngine;
import dev.sievesync.job.testing.PostgresTestEngine;
import dev.sievesync.job.testing.Scenario;
import dev.sievesync.job.testing.Stories;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Text whose bytes do not come back from Unicode. */
class MySqlCharsetsIT extends Stories {
  MySqlCharsetsIT() {
    super(new MySqlTestEngine(), new MySqlTestEngine());
  }

  @Test
  void everyCharacterKeepsItsBytes() throws Exception {
    List<String> charsets =
        source.rows(
            "SELECT character_set_name FROM information_schema.character_sets"
                + " WHERE character_set_name <> 'binary'");
    source.execute(
        charsets.stream()
            .map(charset -> "%1$s_ mediumtext CHARSET %1$s".formatted(charset))
            .collect(joining(", ", "CREATE TABLE t (id int PRIMARY KEY, ", ")")),
        "CREATE TABLE codes (id int PRIMARY KEY, code varbinary(2))",
        "INSERT INTO codes SELECT n, CHAR(n) FROM " + source.engine.series(0xFFFF),
        "DELETE FROM codes WHERE id BETWEEN 256 AND 33023",
        "SET group_concat_max_len = 1000000, sql_mode = ''",
        "INSERT INTO t (id) VALUES (1), (2)");
    for (String charset : charsets) {
      source.execute(
          """
          UPDATE t SET %1$s_ = IF(id = 2, CONVERT(x'0000005C' USING %1$s), (
            SELECT CONVERT(GROUP_CONCAT(code SEPARATOR '') USING %1$s) FROM codes
            WHERE id <= (SELECT IF(maxlen = 1, 255, 65535) FROM information_schema.character_sets
                         WHERE character_set_name = '%1$s')
              AND CHAR_LENGTH(CONVERT(code USING %1$s)) = 1
              AND HEX(CONVERT(code USING %1$s)) = HEX(code)))
          """
              .formatted(charset));
    }
    assertThat(source.number("SELECT char_length(gbk_) FROM t WHERE id = 1")).isGreaterThan(20_000);
    scenario.job("TableIncludes: [{TableName: t}]");
    scenario.sync();
    source.execute(
        charsets.stream()
            .map(charset -> charset + "_")
            .collect(joining(", ", "INSERT INTO t SELECT id + 2, ", " FROM t")));
    scenario.sync();

    for (String charset : charsets) {
      scenario.assertSame("SELECT id, '%1$s', sha2(%1$s_, 256) FROM t".formatted(charset));
    }
    scenario.command("verify").succeeded();
  }

  @Test
  @AlsoOnNewest
  void keysLabelsAndFiltersTellSuchValuesApartAndVerifyMendsThem() throws Exception {
    String labels =
        "b enum('a', x'FF01', x'F09F9880') CHARSET binary, p enum('x', 'é') CHARSET binary,"
            + " e enum('b', x'AAA1', x'B0A1') CHARSET gbk, s set('b', x'ED40', 'c') CHARSET cp932";
    source.execute(
        "CREATE TABLE keyed (k varchar(4) CHARSET cp932 PRIMARY KEY, v char(4) CHARSET gbk, %s)"
            .formatted(labels),
        "CREATE TABLE keyless (v varchar(4) CHARSET gbk, e enum('?', x'AAA1') CHARSET gbk)",
        "CREATE TABLE sieved (id int PRIMARY KEY, v varchar(4) CHARSET gbk)",
        "INSERT INTO keyed VALUES (x'ED40', x'AAA1', 2, 2, 2, 3), (x'FA5C', '?', 3, 1, 3, 5),"
            + " (x'ED41', x'AAA2', 1, 1, 1, 0)",
        "INSERT INTO keyless VALUES (x'AAA1', 2), (x'AAA2', 2), ('?', 1), (x'AAA1', 2)",
        "INSERT INTO sieved VALUES (1, x'AAA1'), (2, '?')");
    scenario.job(
        "AllTable: true, TableIncludes: [{TableName: sieved, FilterCondition: \"hex(v) > 'A' and v"
            + " <> '?' and char_length(v) = 1\"}]");
    scenario.sync();
    assertSameBytes();

    source.execute(
        "DELETE FROM keyed WHERE k = x'ED41'",
        "INSERT INTO keyed VALUES (x'FA5D', x'AAA3B0A1', 2, 2, 2, 7), (x'ED42', '', 3, 2, 3, 2)",
        "UPDATE keyed SET v = x'AAA4' WHERE k = x'ED40'",
        "DELETE FROM keyless WHERE v = x'AAA1' LIMIT 1",
        "UPDATE keyless SET v = x'AAA5' WHERE v = x'AAA2'",
        "INSERT INTO sieved VALUES (3, x'AAA2'), (4, '?'), (5, x'B0A1')");
    scenario.sync();
    assertSameBytes();
    scenario.command("verify").succeeded();

    destination.execute(
        "UPDATE keyed SET v = '?' WHERE k = x'ED40'",
        "UPDATE keyed SET k = x'FA5E' WHERE k = x'ED42'");
    scenario.command("verify").failed("0xed40", "0xaaa4", "0xed42");
    scenario.command("verify", "--repair").succeeded();
    assertSameBytes();
  }

  private void assertSameBytes() {
    scenario.assertSame("SELECT hex(k), hex(v), hex(b), hex(p), hex(e), hex(s) FROM keyed");
    scenario.assertSame("SELECT charset(b), charset(p) FROM keyed");
    scenario.assertSame("SELECT hex(v), hex(e) FROM keyless");
    scenario.assertSame(
        "SELECT id, hex(v) FROM sieved WHERE hex(v) > 'A' and v <> '?' and char_length(v) = 1",
        "SELECT id, hex(v) FROM sieved");
  }

  @Test
  void whatUnicodeLacksDoesNotFitAnotherEngine(@TempDir Path folder) throws Exception {
    try (Scenario across = new Scenario(new MySqlTestEngine(), new PostgresTestEngine(), folder)) {
      across.source.execute(
          "CREATE TABLE t (k varchar(4) CHARSET cp932 PRIMARY KEY, j varchar(4) CHARSET cp932,"
              + " g varchar(4) CHARSET gbk, b enum('a', x'FF01') CHARSET binary)",
          "INSERT INTO t VALUES ('1', x'ED403F', x'B0A13F', 1)");
      across.wholeJob();
      across.sync();
      across.assertSame("SELECT k, j, g FROM t");

      across.source.execute("INSERT INTO t VALUES ('2', x'ED41', x'AAA13F', 2)");
      across.run().failed("k = 2", "\"g\"", "a character that Unicode lacks");
      across.wholeJob("unfitValues: set-null");
      across.sync();
      across.assertSame("SELECT k, j FROM t");
      assertThat(across.destination.rows("SELECT g, b FROM t ORDER BY k"))
          .containsExactly("啊?|a", "<null>|<null>");
      across.command("verify").succeeded();

      across.source.execute("INSERT INTO t (k) VALUES (x'FA5C'), (x'ED40')");
      across.run().failed("k = 0xed40", "could not be told from another key");
    }
  }
}
