package dev.sievesync.job.engine.mysql.binlog;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sievesync.job.testing.MySqlTestEngine;
import dev.sievesync.job.testing.OnlyOn;
import dev.sievesync.job.testing.ServerVersion;
import dev.sievesync.job.testing.Stories;
import org.junit.jupiter.api.Test;

/** Columns that the binlog has and the catalog does not show. */
class HiddenColumnsIT extends Stories {
  HiddenColumnsIT() {
    super(new MySqlTestEngine(), new MySqlTestEngine());
  }

  /** Alibaba RDS's implicit key is imitated by a column that comes and goes outside the binlog. */
  @Test
  void aLastRowIdIsPassedOverAndAnyOtherColumnStopsTheJob() throws Exception {
    source.execute(
        "CREATE TABLE t (a int, b varchar(9))", "INSERT INTO t VALUES (1, 'x'), (2, 'y')");
    scenario.wholeJob();
    scenario.sync();

    unlogged("ALTER TABLE t ADD row_id bigint AUTO_INCREMENT UNIQUE");
    change();
    unlogged("ALTER TABLE t DROP row_id");
    assertFollowed();

    unlogged("ALTER TABLE t ADD c int FIRST");
    source.execute("INSERT INTO t VALUES (0, 4, 'c')");
    unlogged("ALTER TABLE t DROP c");
    scenario.run().failed(".t: the binlog has 3 columns for it, and the catalog 2");
    scenario.sync();
    scenario.assertSame("SELECT * FROM t");

    unlogged("ALTER TABLE t ADD shown bigint");
    source.execute("INSERT INTO t VALUES (5, 'd', 5)");
    scenario.sync();
    scenario.assertSame("SELECT * FROM t");
  }

  @Test
  @OnlyOn(ServerVersion.ORACLE_MYSQL)
  void aGeneratedInvisibleKeyThatTheCatalogHidesIsPassedOver() throws Exception {
    source.execute(
        "SET sql_generate_invisible_primary_key = ON",
        "CREATE TABLE t (a int, b varchar(9), last bigint DEFAULT 7)",
        "INSERT INTO t (a, b) VALUES (1, 'x'), (2, 'y')",
        "SET GLOBAL show_gipk_in_create_table_and_information_schema = OFF");
    try {
      scenario.wholeJob();
      scenario.sync();
      change();
      assertFollowed();
    } finally {
      source.execute("SET GLOBAL show_gipk_in_create_table_and_information_schema = ON");
    }
  }

  @Test
  @OnlyOn(ServerVersion.MARIADB)
  void theHashOfAUniqueIndexOverLongValuesIsPassedOver() throws Exception {
    source.execute(
        "CREATE TABLE t (a int, b varchar(9), c text UNIQUE, d text UNIQUE)",
        "INSERT INTO t VALUES (1, 'x', 'c', 'd'), (2, 'y', 'e', 'f')");
    scenario.wholeJob();
    scenario.sync();
    change();
    assertFollowed();
  }

  private void change() {
    source.execute(
        "INSERT INTO t (a, b) VALUES (3, 'z'), (3, 'z')",
        "UPDATE t SET b = 'w' WHERE a = 1",
        "DELETE FROM t WHERE a = 2");
  }

  private void assertFollowed() {
    assertThat(scenario.run().succeeded().output()).doesNotContain("copied again");
    scenario.assertSame("SELECT * FROM t");
  }

  private void unlogged(String statement) {
    source.execute("SET sql_log_bin = 0", statement, "SET sql_log_bin = 1");
  }
}
