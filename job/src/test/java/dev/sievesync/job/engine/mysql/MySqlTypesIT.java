package dev.sievesync.job.engine.mysql;

import static dev.sievesync.job.testing.ServerVersion.MARIADB;

import dev.sievesync.job.testing.AlsoOnNewest;
import dev.sievesync.job.testing.MySqlTestEngine;
import dev.sievesync.job.testing.Side;
import dev.sievesync.job.testing.Stories;
import dev.sievesync.job.testing.TypeTable;
import org.junit.jupiter.api.Test;

/** Each type, between two servers of this engine. */
@AlsoOnNewest
public class MySqlTypesIT extends Stories {
  /** Each line is a type and the values to try, as SQL. */
  private static final String TYPES =
      """
      tinyint(1) | 2 | -1 | -128
      tinyint unsigned | 255 | 0
      smallint unsigned | 65535
      mediumint | -8388608
      mediumint unsigned | 16777215
      int(7) unsigned zerofill | 4294967295 | 12
      bigint unsigned | 18446744073709551615 | 9007199254740993
      decimal(65,30) | -99999999999999999999999999999999999.999999999999999999999999999999 | 0 | 1000000000
      decimal(9,2) zerofill | 1.5
      float | 16777216 | 0.1 | -3.402823466e38 | 1.17549435e-38
      float(7,2) | 12345.67
      double | 2e-308 | 0.30000000000000004 | 1e23
      bit(1) | 1 | 0
      bit(12) | b'100000000001' | 2
      bit(64) | 18446744073709551615
      year | 0 | 1901 | 2155
      date | '0000-00-00' | '0001-01-01' | '0099-12-31' | '1582-10-10' | '2020-00-15'
      time | '-00:30:00' | '-838:59:59' | '838:59:59'
      time(1) | '-00:00:00.1' | '-01:02:03.9'
      time(4) | '-00:00:01.0001' | '25:00:00.5'
      time(6) | '-00:00:00.000001' | '-838:59:58.999999'
      datetime | '0000-00-00 00:00:00' | '2018-11-04 00:30:00'
      datetime(3) | '9999-12-31 23:59:59.999'
      timestamp(6) null | '1970-01-01 00:00:01' | '2038-01-19 03:14:07.999999' | 0
      timestamp null | '2018-11-04 02:30:00'
      char(5) | 'a ' | '' | '😀'
      char(255) | repeat('é', 255)
      varchar(9) character set latin1 | x'81e9809f' | 'plain'
      varchar(9) character set gbk | '汉字' | 'abc'
      varchar(9) character set utf16 | 'a😀'
      char(4) character set ucs2 | 'é'
      mediumtext | repeat('x', 70000) | concat('a', char(0), 'b')
      binary(4) | x'0100' | x''
      varbinary(300) | x'00ff5c0a0900'
      blob | x'' | x'00'
      enum('a','b,c','it''s','back\\\\slash','é') | 2 | 3 | 4 | 5
      set('a','b','c') | 'a,c' | ''
      json | '{"a": [1,  2]}'
      point | ST_GeomFromText('POINT(1 2)', 4326)
      int invisible | 5
      smallint | -32768
      int | -2147483648
      bigint | -9223372036854775808
      varchar(4) DEFAULT 'eu' | 'a '
      tinytext | 'é'
      text | concat('a', char(9), char(10), char(92), 'N')
      longtext | ''
      tinyblob | x'ff'
      mediumblob | x'5c4e'
      longblob | x'0d0a'
      geometry | ST_GeomFromText('POINT(1 2)')
      linestring | ST_GeomFromText('LINESTRING(0 0,1 0.1)')
      polygon | ST_GeomFromText('POLYGON((0 0,1 0,1 1,0 0))')
      multipoint | ST_GeomFromText('MULTIPOINT(0 0,1 1)')
      multilinestring | ST_GeomFromText('MULTILINESTRING((0 0,1 1))')
      multipolygon | ST_GeomFromText('MULTIPOLYGON(((0 0,1 0,1 1,0 0)))')
      geometrycollection | ST_GeomFromText('GEOMETRYCOLLECTION(POINT(1 2))')
      bigint AS (id * 2) VIRTUAL
      varchar(20) AS (concat('n', id)) STORED
      """;

  private static final String MARIADB_TYPES =
      """
      uuid | '123e4567-e89b-12d3-a456-426655440000' | 'f47ac10b-58cc-4372-a567-0e02b2c3d400' | '00000000-0000-0000-0000-000000000000'
      inet4 | '10.0.0.0'
      inet6 | '2001:db8::' | '::ffff:1.2.3.4'
      text compressed | repeat('é', 5000) | 'short' | ''
      varchar(255) compressed character set latin1 | repeat('é', 255) | 'a'
      varbinary(254) compressed | repeat(x'00', 254) | x'00'
      """;

  public static TypeTable createTable(Side source) {
    return new TypeTable(source, TYPES + (MARIADB.isUnderTest() ? MARIADB_TYPES : ""));
  }

  MySqlTypesIT() {
    super(new MySqlTestEngine(), new MySqlTestEngine());
  }

  @Test
  void everyTypeIsExactInTheCopyAndInTheLog() throws Exception {
    TypeTable table = createTable(source);
    table.insert(0);
    scenario.wholeJob();
    scenario.sync();
    table.insert(100);
    scenario.sync();
    table.multiply();
    scenario.sync();

    scenario.assertSame(
        table.select(
            (column, type) ->
                type.startsWith("float") ? column + " + 0e0" : "hex(concat(" + column + "))"));
    String definitions =
        "SELECT column_name, column_type, collation_name FROM information_schema.columns WHERE"
            + " table_schema = database()";
    scenario.assertSame(definitions);
    scenario.command("verify").succeeded();
    table.assertLogSpellsValuesAsTheCopyDoes(new MySqlEngine());
  }
}
