package dev.sievesync.job.engine.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sievesync.job.testing.PostgresTestEngine;
import dev.sievesync.job.testing.ServerVersion;
import dev.sievesync.job.testing.Side;
import dev.sievesync.job.testing.Stories;
import dev.sievesync.job.testing.TypeTable;
import org.junit.jupiter.api.Test;

/** Each type, between two servers of this engine. */
public class PostgresTypesIT extends Stories {
  private static final String TYPES =
      """
      boolean | true | false
      numeric | 'NaN' | 'Infinity' | 1e-40 | 1.500
      numeric(5,-2) | 12300
      real | 'NaN' | '-Infinity' | 3.4028235e38 | '-0'
      double precision | 5e-324 | 0.30000000000000004
      money | -1234.56
      char(5) | 'a' | ''
      "char" | 'x'
      bytea | '\\x00ff5c' | ''
      bit(3) | B'101'
      varbit | B'' | B'0010'
      date | 'infinity' | '0044-03-15 BC' | '1582-10-10' | '20000-01-01'
      time | '24:00' | '00:00:00.000001'
      timetz | '12:00+05:30'
      timestamp | '-infinity' | '2018-11-04 00:30:00.000001'
      timestamptz | 'infinity' | '0044-03-15 12:00+00 BC' | '1880-01-01 00:00+00' | '2022-10-30 00:30:00.5+00'
      interval | '1 year -2 days 00:00:00.000001' | '-1 mon'
      uuid | '123e4567-e89b-12d3-a456-426655440000'
      json | '{"a":  1, "a": 2}'
      jsonb | '{"a": "\\u00e9\\n"}'
      xml | '<a>b</a>'
      int[] | '{{1,2},{3,NULL}}' | '[0:1]={1,2}' | '{}'
      text[] | ARRAY['a,b', 'c"d', E'e\\\\f', NULL]
      inet | '10.0.0.1/8'
      tsvector | 'a:1 fat:2'
      tstzrange | '[2020-01-01 00:00+01,)'
      point | '(1.5,2)'
      mood | 'sad'
      positive | 5
      pair | ROW(1, 'a b')
      smallint | -32768
      integer | 2147483647
      bigint | -9223372036854775808
      numeric(78,0) | 1e77 | 'NaN'
      numeric(40,35) | 1e-35
      text | E'a\\tb\\n\\\\N' | '' | '😀'
      varchar(3) DEFAULT 'eu' | 'a '
      name | 'n'
      oid | 4294967295
      tid | '(1,2)'
      xid | '7'
      xid8 | '18446744073709551615'
      cid | '3'
      bit(70) | repeat('10', 35)::bit(70)
      jsonpath | '$.a[*] ? (@ > 1)'
      cidr | '2001:db8::/32'
      macaddr | '08:00:2b:01:02:03'
      macaddr8 | '08:00:2b:01:02:03:04:05'
      tsquery | 'a & !b:*'
      line | '{1,-1,0.1}'
      lseg | '[(0,0),(1,1e-300)]'
      box | '(1,1),(0,0)'
      path | '[(0,0),(1,1)]' | '((0,0),(1,1))'
      polygon | '((0,0),(1,1),(1,0))'
      circle | '<(0,0),0.1>'
      int4range | 'empty' | '[1,5]'
      int8range | '(,5)'
      numrange | '(1.50,2]'
      tsrange | '[2018-11-04 00:30,infinity)'
      daterange | '[0044-03-15 BC,2020-01-01)'
      int4multirange | '{[1,2),[5,6)}'
      int8multirange | '{}'
      nummultirange | '{(1.50,2]}'
      tsmultirange | '{[2020-01-01,)}'
      tstzmultirange | '{[2020-01-01 00:00+01,)}'
      datemultirange | '{[2020-01-01,)}'
      timestamptz[] | '{2020-01-01 00:00+01}'
      bytea[] | ARRAY['\\x00'::bytea]
      int2vector | '1 2'
      oidvector | '1 2'
      pg_lsn | '16/B374D848'
      pg_snapshot | '10:20:14'
      txid_snapshot | '10:20:14'
      refcursor | 'c'
      aclitem | 'pg_monitor=r/postgres'
      regclass | 'pg_class'
      regclass[] | '{pg_class}'
      regcollation | '"C"'
      regconfig | 'english'
      regdictionary | 'simple'
      regnamespace | 'pg_catalog'
      regoper | '||/'
      regoperator | '+(int,int)'
      regproc | 'now'
      regprocedure | 'abs(int)'
      regrole | 'postgres'
      regtype | 'int4'
      pg_node_tree | (SELECT ev_action FROM pg_rewrite ORDER BY length(ev_action::text), oid LIMIT 1)
      pg_ndistinct
      pg_dependencies
      pg_mcv_list
      pg_brin_bloom_summary
      pg_brin_minmax_multi_summary
      gtsvector
      """;

  PostgresTypesIT() {
    super(new PostgresTestEngine(), new PostgresTestEngine());
  }

  /** The types need some of the user's. */
  public static TypeTable createTable(Side source) {
    source.execute(
        "CREATE TYPE mood AS ENUM ('sad')",
        "CREATE DOMAIN positive AS int CHECK (VALUE > 0)",
        "CREATE TYPE pair AS (a int, b text)");
    return new TypeTable(source, typesOfThisVersion());
  }

  /**
   * Version 14 brought multiranges, two summaries and infinite numerics, and 15 negative scales.
   */
  private static String typesOfThisVersion() {
    String types = TYPES;
    if (!ServerVersion.POSTGRES_15_OR_LATER.isUnderTest()) {
      types = types.replaceAll("(?m)^numeric\\(5,-2.*\n", "");
    }
    if (!ServerVersion.POSTGRES_14_OR_LATER.isUnderTest()) {
      types =
          types
              .replaceAll("(?m)^(\\w+multirange|pg_brin_).*\n", "")
              .replaceAll("(?m)^(numeric .*) \\| '-?Infinity'", "$1");
    }
    return types;
  }

  @Test
  void theTableHasEveryBuiltInType() {
    createTable(source);

    assertThat(
            source.rows(
"""
SELECT typname FROM pg_type t WHERE typnamespace = 'pg_catalog'::regnamespace AND typtype NOT IN ('p', 'c')
  AND NOT EXISTS (SELECT 1 FROM pg_type WHERE typarray = t.oid)
  AND oid NOT IN (SELECT atttypid FROM pg_attribute WHERE attrelid = 'types'::regclass)
"""))
        .isEmpty();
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

    scenario.assertSame(table.select((column, type) -> "format('%L', " + column + ")"));
    scenario.command("verify").succeeded();
    table.assertLogSpellsValuesAsTheCopyDoes(new PostgresEngine());
  }
}
