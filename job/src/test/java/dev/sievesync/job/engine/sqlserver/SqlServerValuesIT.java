package dev.sievesync.job.engine.sqlserver;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sievesync.job.engine.mysql.MySqlTypesIT;
import dev.sievesync.job.engine.postgres.PostgresTypesIT;
import dev.sievesync.job.testing.MySqlTestEngine;
import dev.sievesync.job.testing.PostgresTestEngine;
import dev.sievesync.job.testing.Scenario;
import dev.sievesync.job.testing.Stories;
import dev.sievesync.job.testing.TypeTable;
import dev.sievesync.job.testing.sqlserver.SqlServerTestEngine;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;

/** Every type of each source, in the copy, in the log and in a large commit. */
class SqlServerValuesIT {
  @Nested
  class FromMySql extends Stories {
    FromMySql() {
      super(new MySqlTestEngine(), new SqlServerTestEngine());
    }

    @Test
    void everyTypeArrivesAndWhatDoesNotFitCanBeNull() throws Exception {
      source.execute(
          "CREATE TABLE t (id int PRIMARY KEY, a bigint unsigned, b decimal(65,30), c time(1), d"
              + " timestamp(3) NULL, e bit(1), f varchar(2) CHARACTER SET utf8mb4, g date)",
          "INSERT INTO t VALUES (1, 18446744073709551615, 1e-30, '-100:30:00.5', '2020-06-01"
              + " 12:00:00.125', 1, '😀😀', '0000-00-00')");
      syncEveryType(
          scenario,
          MySqlTypesIT.createTable(source),
          "[b] nvarchar(68)",
          "the column \"b\" is text",
          "[f] nvarchar(4)");
      assertThat(destination.rows("SELECT a, b, c, CONVERT(varchar(40), [d], 121), e, f, g FROM t"))
          .containsExactly(
              "18446744073709551615|0.000000000000000000000000000001|-100:30:00.5|2020-06-01"
                  + " 12:00:00.125 +00:00|true|😀😀|<null>");
    }
  }

  @Nested
  class FromPostgres extends Stories {
    FromPostgres() {
      super(new PostgresTestEngine(), new SqlServerTestEngine());
    }

    @Test
    void everyTypeArrivesAndWhatDoesNotFitCanBeNull() throws Exception {
      source.execute(
          "CREATE TABLE t (k text PRIMARY KEY, a numeric, b numeric(38,2), c real, d uuid, e time,"
              + " f float8, g timestamp)",
          "INSERT INTO t VALUES ('k', 1e40 + 0.5, 'NaN', 3.4028235e38,"
              + " '123e4567-e89b-12d3-a456-426655440000', '24:00', 5e-324, '10000-01-01')");
      syncEveryType(
          scenario,
          PostgresTypesIT.createTable(source),
          "[k] nvarchar(450) COLLATE Latin1_General_100_BIN2",
          "each row's source is recorded");
      assertThat(destination.rows("SELECT * FROM t"))
          .containsExactly(
              "k|1"
                  + "0".repeat(40)
                  + ".5|<null>|3.4028235E38|123E4567-E89B-12D3-A456-426655440000|<null>|<null>|<null>");
      source.execute("INSERT INTO t (k) VALUES (repeat('😀', 226))");
      scenario.run().failed("the column \"k\" is nvarchar(450), which is too short");
    }
  }

  /** {@code verify} compares each value with the source's. */
  private static void syncEveryType(Scenario scenario, TypeTable table, String... plan)
      throws Exception {
    table.insert(0);
    scenario.wholeJob("unfitValues: set-null");
    scenario.command("validate").succeeded(plan);
    scenario.sync();
    table.insert(100);
    table.multiply();
    scenario.sync();
    scenario.assertSame("SELECT id FROM types");
    scenario.command("verify").succeeded("holds what the source answers");
  }
}
