package dev.sievesync.job.engine.mysql.binlog;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sievesync.job.engine.jdbc.Sql;
import dev.sievesync.job.engine.mysql.MySqlSource;
import dev.sievesync.job.engine.source.LogPosition;
import dev.sievesync.job.testing.MySqlTestEngine;
import dev.sievesync.job.testing.OnlyOn;
import dev.sievesync.job.testing.ServerVersion;
import dev.sievesync.job.testing.Servers;
import dev.sievesync.job.testing.Stories;
import java.sql.Connection;
import java.util.List;
import org.junit.jupiter.api.Test;

/** The forms that a session of Oracle MySQL can give its transactions in the binlog. */
@OnlyOn(ServerVersion.ORACLE_MYSQL)
class BinlogFormsIT extends Stories {
  private static final String ALL = "SELECT * FROM t";

  BinlogFormsIT() {
    super(new MySqlTestEngine(), new MySqlTestEngine());
  }

  @Test
  void compressionAndPartialJsonMayBeTheServersSettings() throws Exception {
    source.execute(
        "CREATE TABLE t (id int PRIMARY KEY, hidden json, doc json, n int AS (doc->'$.n') STORED,"
            + " KEY tags ((CAST(doc->'$.tags' AS UNSIGNED ARRAY))))",
        "INSERT INTO t (id, hidden, doc) SELECT n, '[1, 2]', JSON_OBJECT('n', n, 'tags',"
            + " JSON_ARRAY(1, 2), 'pad', repeat('x', 99)) FROM "
            + source.engine.series(9));
    scenario.job("TableIncludes: [{TableName: t, ColumnExcludes: [{ColumnName: hidden}]}]");
    source.execute(
        "SET GLOBAL binlog_transaction_compression = ON, GLOBAL binlog_row_value_options ="
            + " PARTIAL_JSON");
    try (Connection session = source.connect()) {
      scenario.sync();
      Sql.execute(
          session,
          "BEGIN",
          "UPDATE t SET doc = JSON_SET(doc, '$.n', 19), hidden = JSON_REMOVE(hidden, '$[0]') WHERE"
              + " id < 4",
          "SAVEPOINT s",
          "DELETE FROM t",
          "ROLLBACK TO s",
          "UPDATE t SET hidden = JSON_SET(hidden, '$[0]', 3), doc = IF(id = 4, NULL, doc)",
          "COMMIT",
          "XA START 'x'",
          "UPDATE t SET doc = JSON_REPLACE(doc, '$.tags[1]', 7), id = id + 10 WHERE id > 7",
          "XA END 'x'",
          "XA PREPARE 'x'");
      scenario.sync();
      Sql.execute(session, "XA COMMIT 'x'");
      assertThat(scenario.run().succeeded().output()).doesNotContain("copied again");
    } finally {
      source.execute(
          "SET GLOBAL binlog_transaction_compression = OFF, GLOBAL binlog_row_value_options = ''");
    }
    scenario.assertSame("SELECT id, doc, n FROM t", ALL);
  }

  @Test
  void aPositionThatWasSavedWithoutGtidsGetsThem() throws Exception {
    source.execute("SET gtid_next = 'AUTOMATIC:admin'", "CREATE TABLE t (id int PRIMARY KEY)");
    Binlog binlog =
        new Binlog(new MySqlSource(Servers.endpoint("source", source.server, "")), List.of());
    LogPosition end = binlog.end();
    Gtids executed = Gtids.Flavor.MYSQL.parse(source.rows("SELECT @@gtid_executed").get(0));
    source.execute("INSERT INTO t VALUES (1)");

    LogPosition located =
        binlog.locate(
            new BinlogContext(7, "?", "", null).at(end.server(), end.file(), end.offset()));

    assertThat(located).isEqualByComparingTo(end);
    assertThat(BinlogContext.of(located).created()).isEqualTo(7);
    assertThat(Gtids.Flavor.MYSQL.parse(BinlogContext.of(located).gtids()).isSameAs(executed))
        .isTrue();
  }

  @Test
  void aJobStartsFromTaggedGtidsAmongCompressedTransactions() throws Exception {
    source.execute(
        "CREATE TABLE other (n int)",
        "CREATE TABLE t (id int PRIMARY KEY)",
        "SET binlog_transaction_compression = ON, gtid_next = 'AUTOMATIC:Admin'",
        "BEGIN");
    // More events than one page of the listing holds.
    for (int n = 0; n < 1_100; n++) {
      source.execute("INSERT INTO other VALUES (" + n + ")");
    }
    source.execute("COMMIT", "INSERT INTO t VALUES (1)");
    String[] status = source.rows("SHOW BINARY LOG STATUS").get(0).split("\\|", -1);
    String gtids = source.rows("SELECT @@gtid_executed").get(0).replace("\n", "");
    assertThat(gtids).contains(":admin:");
    source.execute(
        "INSERT INTO t VALUES (2)", "SET gtid_next = AUTOMATIC", "INSERT INTO t VALUES (3)");

    String place = status[0] + ":" + status[1];
    for (String start : List.of(place, gtids)) {
      scenario.wholeJob("mode: incremental", "startFrom: \"" + start + "\"");
      scenario.command("validate").succeeded("starts at " + place + ",");
    }
    scenario.sync();
    scenario.assertSame("SELECT * FROM t WHERE id > 1", ALL);
  }
}
