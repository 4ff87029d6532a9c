package dev.sievesync.job.testing.filter;

import static dev.sievesync.job.testing.ServerVersion.MARIADB;
import static dev.sievesync.job.testing.filter.AwkwardTable.Group.DATE;
import static dev.sievesync.job.testing.filter.AwkwardTable.Group.NUMBER;
import static dev.sievesync.job.testing.filter.AwkwardTable.Group.OTHER;
import static dev.sievesync.job.testing.filter.AwkwardTable.Group.TEXT;
import static dev.sievesync.job.testing.filter.AwkwardTable.Group.TIME;
import static dev.sievesync.job.testing.filter.AwkwardTable.column;
import static dev.sievesync.job.testing.filter.AwkwardTable.list;

import java.util.List;
import java.util.Map;

/** The awkward table of MariaDB or Oracle MySQL. Its zero dates need a lax {@code sql_mode}. */
public final class AwkwardMySql {
  private static final String LATIN =
      """
      ''; ' '; 'a'; 'A'; 'a '; 'a  '; 'a\\t'; ' a'; 'ab'; 'Ab'; 'b'; 'ä'; 'Ä'; 'å'; 'é'; 'e'; 'ß'; 'ss';
      's'; 'ü'; 'y'; 'æ'; 'ae'; '€'; 'a%'; 'a_b'; 'a\\\\b'; 'it''s'; '?'; '{d}'; '1'; '01'; '10'; '1x';
      'beijing'; 'BEIJING'; 'Beijing '; 'a\\0'; 'a\\nb'\
      """;
  private static final String UNICODE =
      LATIN + "; '北京'; '😀'; '😁'; 'a😀'; '\uFFFD'; 'İ'; 'ı'; 'e\u0301'; 'a\u200B'; 'ǆ'; 'ａ'";
  private static final String DATES =
      "'2022-12-31'; '2023-01-01'; '2024-02-29'; '2022-10-30'; '1000-01-01'; '9999-12-31';"
          + " '0000-00-00'; '2022-00-00'; '2022-12-00'; '1582-10-10'";
  private static final String INSTANTS =
      """
      '2022-12-31 00:00:00'; '2022-12-31 23:59:59.999'; '2023-01-01 00:00:00'; '2022-03-27 01:59:59';
      '2022-03-27 03:00:00'; '2022-10-30 02:30:00'; '2022-10-30 03:00:00'; '1970-01-02 00:00:00';
      '2038-01-18 00:00:00'; '0000-00-00 00:00:00'\
      """;

  /** In central Europe, 02:15 and 02:45 before the clocks went back, and 02:15 again after. */
  private static final String REPEATED_HOUR =
      "; FROM_UNIXTIME(1667088900); FROM_UNIXTIME(1667090700); FROM_UNIXTIME(1667092500)";

  public static final AwkwardTable TABLE =
      new AwkwardTable(
          List.of(),
          List.of(
              column("tiny", "tinyint(1)", NUMBER, "0; 1; 2; -1; 127; -128"),
              column("i", "int", NUMBER, "0; 1; -1; 7; -7; 200; 2147483647; -2147483648"),
              column("u", "int(6) unsigned zerofill", NUMBER, "0; 1; 5; 200; 4294967295"),
              column(
                  "big",
                  "bigint",
                  NUMBER,
                  "0; 1; -3; 9007199254740992; 9007199254740993; 9223372036854775807;"
                      + " -9223372036854775808"),
              column(
                  "ubig",
                  "bigint unsigned",
                  NUMBER,
                  "0; 2; 9223372036854775808; 18446744073709551614; 18446744073709551615"),
              column("price", "decimal(10,2)", NUMBER, "0; 0.1; 0.3; 1; -1.5; -7; 99999999.99"),
              column(
                  "wide",
                  "decimal(65,30)",
                  NUMBER,
                  "0; 1; 0.1; 0.100000000000000000000000000001; -9007199254740993;"
                      + " 99999999999999999999999999999999999.5"),
              column("f", "float", NUMBER, "0; 0.1; 0.5; 1; -1.5; 16777216; 3e38"),
              column("dbl", "double", NUMBER, "0; 0.1; 0.3; -1.5; 9007199254740992; 1e308; 5e-324"),
              column("fixed", "double(8,2)", NUMBER, "0; 0.1; 0.3; -1.5"),
              column("y", "year", NUMBER, "0; 1901; 1999; 2001; 2022; 2155"),
              column("flags", "bit(10)", NUMBER, "0; 1; 7; 49; 1023"),
              column("bin", "varchar(12) COLLATE utf8mb4_bin", TEXT, UNICODE),
              column("general", "varchar(12) COLLATE utf8mb4_general_ci", TEXT, UNICODE),
              column("uca", "varchar(12) COLLATE utf8mb4_unicode_ci", TEXT, UNICODE),
              column(
                  "nopad",
                  either(
                      "varchar(12) COLLATE utf8mb4_general_nopad_ci",
                      "varchar(12) COLLATE utf8mb4_0900_as_cs"),
                  TEXT,
                  UNICODE),
              column(
                  "nopad_bin",
                  either("text COLLATE utf8mb4_nopad_bin", "text COLLATE utf8mb4_0900_bin"),
                  TEXT,
                  UNICODE),
              column(
                  "nopad_uca",
                  either(
                      "char(12) COLLATE utf8mb4_unicode_nopad_ci",
                      "char(12) COLLATE utf8mb4_0900_ai_ci"),
                  TEXT,
                  UNICODE),
              column(
                  "newest",
                  either(
                      "varchar(12) COLLATE utf8mb4_uca1400_ai_ci",
                      "varchar(12) COLLATE utf8mb4_0900_ai_ci"),
                  TEXT,
                  UNICODE),
              column("padded", "char(12) COLLATE utf8mb4_general_ci", TEXT, UNICODE),
              column("mb3", "tinytext COLLATE utf8mb3_general_ci", TEXT, LATIN),
              column("latin", "varchar(12) COLLATE latin1_swedish_ci", TEXT, LATIN),
              column("latin_bin", "char(12) COLLATE latin1_bin", TEXT, LATIN),
              column("german", "varchar(12) COLLATE latin1_german2_ci", TEXT, LATIN),
              column("bytes", "varbinary(12)", TEXT, "''; 'a'; 'A'; 'a '; x'ff00'; 'ä'; '1'"),
              column(
                  "e",
                  "enum('b','a','10','1','Ä b') COLLATE utf8mb4_general_ci",
                  TEXT,
                  "'b'; 'a'; '10'; '1'; 'Ä b'"),
              column("s", "set('b','a','1')", TEXT, "''; 'b'; 'a'; 'b,a'; 'a,1'"),
              column("d", "date", DATE, DATES),
              column("required", "date NOT NULL", DATE, DATES),
              column(
                  "dt", "datetime(6)", DATE, DATES + "; '2022-12-31 00:00:00.000001'; " + INSTANTS),
              column("ts", "timestamp(3) NULL", DATE, INSTANTS + REPEATED_HOUR),
              column("ts0", "timestamp NULL", DATE, INSTANTS),
              column(
                  "t",
                  "time(3)",
                  TIME,
                  "'00:00:00'; '-00:30:00'; '-00:00:00.5'; '12:00:00'; '24:00:00'; '838:59:59'"),
              column(
                  "uid",
                  either("uuid", "char(36) CHARACTER SET ascii"),
                  OTHER,
                  "'123e4567-e89b-12d3-a456-426655440000'; 'ffffffff-0000-4000-8000-000000000001'"),
              either(
                  column("ip", "inet6", OTHER, "'::1'; '2001:db8::ff'; '::ffff:192.0.2.1'"),
                  column(
                      "doc",
                      "json",
                      OTHER,
                      "'1'; '1.0'; 'null'; 'true'; '\"a\"'; '[1, 2]'; '{\"a\": 1.5}'"))),
          Map.of(
              NUMBER,
              list(
                  """
                  0; 1; 2; 3; 4; -2; 22; 0.5; 1.0; 1.5; -0.0; .1; 0.104; 1e0; 1e-1; 128; '1'; '7'; '-7';
                  '0.1'; '1x'; ''; '9007199254740993'; 9007199254740992.5; 18446744073709551616;
                  -9223372036854775809; true; false; 0x31; b'111'\
                  """),
              TEXT,
              list("\"a\"; 'AB'; 'SS'; 'z'; 'a\\b'; 0; 1; 2; x'61'; '北'; '😂'"),
              DATE,
              list(
                  """
                  '2022-12-31 12:00:00'; '2022-12-31 23:59:59.9995'; '2022-12-31 00:00:00.0000005';
                  '2022-03-27 02:30:00'; '2022-10-30 02:00:00'; '2022-10-30 02:59:59'; '2022-1-5';
                  '2022/12/31'; '20221231'; 20221231; 0; '2022-12-31T00:00:00'; '2022-12-31 00:00';
                  '1970-01-01'; '1960-01-01'; '2040-01-01'; date '2022-12-31'; '0001-01-01';
                  timestamp '2022-12-31 23:59:59.999'; cast('2022-12-31' as date); '2022-02-30'\
                  """),
              TIME,
              list("'12:00'; '12:00:00.0005'; '100:00:00'; '839:00:00'; time '12:00:00'; 120000")),
          Map.of(
              NUMBER,
              list(
                  """
                  $ % 4; $ % -3; $ % 0.5; $ mod 2; mod($, 3); $ + ?; $ - ?; $ * ?; $ / ?; $ % ?; $ div ?;
                  $ div 2; -$; ($); $ + ? * ?; $ - ? - ?; coalesce($, ?); ifnull($, 0); abs($); $ & 3;
                  $ | ? & ?; $ ^ 1 * 2; !$; ($ > ?); cast($ as signed); if($, ?, ?);
                  case when $ > 0 then ? else ? end\
                  """),
              TEXT,
              list(
                  """
                  lower($); upper($); coalesce($, ?); ($); concat($, ?); left($, 1); trim($); binary $;
                  $ collate utf8mb4_bin; nullif($, ?); $ + 0; char_length($)\
                  """),
              DATE,
              list("date($); ($); coalesce($, ?); $ + interval 1 day; year($); cast($ as char)"),
              TIME,
              list("($); coalesce($, ?); hour($)")),
          Map.of(
              NUMBER,
              list("$; $ is true; $ is not false; $ is unknown; ($, ?) in ((1, 1), (0, ?))"),
              TEXT,
              list("char_length($) > 1; length($) = 2; $ regexp '^a'; find_in_set('a', $); $"),
              DATE,
              list(
                  "year($) = 2022; $ like '2022-12%'; datediff($, ?) > 0; extract(hour from $) ="
                      + " 2")),
          list("crc32($) % 2; $ like '%0'; length($) > 4; crc32(hex($)) & 1"),
          list("=; =; <>; !=; <; <=; >; >=; <=>"),
          list("and; AND; and; or; OR; or; &&; ||; xor"));

  private AwkwardMySql() {}

  private static <T> T either(T onMariaDb, T onOracleMySql) {
    return MARIADB.isUnderTest() ? onMariaDb : onOracleMySql;
  }
}
