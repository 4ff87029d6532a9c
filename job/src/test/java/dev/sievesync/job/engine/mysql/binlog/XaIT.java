package dev.sievesync.job.engine.mysql.binlog;

import static dev.sievesync.job.testing.ServerVersion.MARIADB;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sievesync.job.engine.jdbc.Sql;
import dev.sievesync.job.testing.AlsoOnNewest;
import dev.sievesync.job.testing.MySqlTestEngine;
import dev.sievesync.job.testing.Stories;
import java.io.IOException;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** XA transactions, whose rows the binlog has before it is known whether they count. */
@AlsoOnNewest
class XaIT extends Stories {
  private static final String ALL = "SELECT * FROM t";

  XaIT() {
    super(new MySqlTestEngine(), new MySqlTestEngine());
  }

  @BeforeEach
  void sync() throws IOException {
    source.execute(
        "CREATE TABLE t (id int PRIMARY KEY, version int, pad longtext)",
        "INSERT INTO t VALUES (0, 0, '')");
    scenario.wholeJob();
    scenario.sync();
  }

  /** The server is shared, and a transaction left prepared would hold up every later job. */
  @AfterEach
  void rollBack() throws SQLException {
    try (Connection connection = source.connect()) {
      for (String name :
          Sql.list(
              connection,
              MARIADB.isUnderTest() ? "XA RECOVER FORMAT = 'SQL'" : "XA RECOVER CONVERT XID",
              XaIT::name)) {
        Sql.execute(connection, "XA ROLLBACK " + name);
      }
    }
  }

  private static String name(ResultSet prepared) throws SQLException {
    String data = prepared.getString("data");
    if (MARIADB.isUnderTest()) {
      return data;
    }
    int branch = "0x".length() + 2 * prepared.getInt("gtrid_length");
    return "%s, x'%s', %d"
        .formatted(data.substring(0, branch), data.substring(branch), prepared.getInt("formatID"));
  }

  @Test
  void rowsArriveOnceAtTheCommitAlsoAcrossRunsAndNeverAfterARollback() throws Exception {
    destination.execute(destination.engine.recordVersions("t"));
    Connection early = prepare("'early'", "INSERT INTO t VALUES (1, 0, '')");
    source.execute("UPDATE t SET version = 1 WHERE id = 0", "FLUSH BINARY LOGS");
    Connection undone = prepare("'undone'", "INSERT INTO t VALUES (2, 0, '')");
    Connection late = prepare("'Late', 'branch', 7", "INSERT INTO t VALUES (3, 0, '')");
    Sql.execute(prepare("'quick'", "INSERT INTO t VALUES (4, 0, '')"), "XA COMMIT 'quick'");
    source.execute(
        "XA START 'one'",
        "INSERT INTO t VALUES (5, 0, '')",
        "XA END 'one'",
        "XA COMMIT 'one' ONE PHASE");
    scenario.sync();
    assertThat(destination.rows("SELECT id FROM t ORDER BY id")).containsExactly("0", "4", "5");

    Sql.execute(early, "XA COMMIT 'early'");
    Sql.execute(undone, "XA ROLLBACK 'undone'");
    scenario.sync();
    scenario.assertSame(ALL);
    Sql.execute(late, "XA COMMIT 'Late', 'branch', 7");

    assertThat(scenario.run().succeeded().output()).doesNotContain("copied again");
    scenario.assertSame(ALL);
    assertThat(destination.rows("SELECT id FROM seen ORDER BY id"))
        .containsExactly("0", "1", "3", "4", "5");
  }

  @Test
  void oneTooLargeToHoldHasItsTableCopiedAgain() throws Exception {
    Sql.execute(
        prepare(
            "'large'",
            "INSERT INTO t SELECT n, 0, repeat('x', 1000000) FROM " + source.engine.series(36)),
        "XA COMMIT 'large'");

    scenario.run().succeeded("too large to hold", "copied again");
    scenario.assertSame("SELECT id, sha2(pad, 256) FROM t");
  }

  private Connection prepare(String name, String statement) throws SQLException {
    Connection connection = source.connect();
    Sql.execute(connection, "XA START " + name, statement, "XA END " + name, "XA PREPARE " + name);
    return connection;
  }
}
