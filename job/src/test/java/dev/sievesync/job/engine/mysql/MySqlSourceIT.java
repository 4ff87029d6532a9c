package dev.sievesync.job.engine.mysql;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sievesync.job.engine.LoggedTable;
import dev.sievesync.job.engine.Sql;
import dev.sievesync.job.testing.MariaDbTestEngine;
import dev.sievesync.job.testing.Outcome;
import dev.sievesync.job.testing.Patience;
import dev.sievesync.job.testing.Servers;
import dev.sievesync.job.testing.Stories;
import dev.sievesync.job.testing.TypeTable;
import dev.sievesync.udf.row.TableName;
import dev.sievesync.udf.row.TableSchema;
import java.sql.Connection;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.apache.flink.util.FileUtils;
import org.junit.jupiter.api.Assertions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Where the binlog and the stock connector lose or change data. */
class MySqlSourceIT extends Stories {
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
      uuid | '123e4567-e89b-12d3-a456-426655440000' | 'f47ac10b-58cc-4372-a567-0e02b2c3d400' | '00000000-0000-0000-0000-000000000000'
      inet4 | '10.0.0.0'
      inet6 | '2001:db8::' | '::ffff:1.2.3.4'
      point | ST_GeomFromText('POINT(1 2)', 4326)
      int invisible | 5
      """;

  MySqlSourceIT() {
    super(new MariaDbTestEngine(), new MariaDbTestEngine());
  }

  @Test
  void everyTypeIsExactInTheCopyAndInTheLog() throws Exception {
    TypeTable table = new TypeTable(source, TYPES);
    table.insert(0);
    scenario.wholeJob();
    scenario.sync();
    table.insert(100);
    scenario.sync();

    scenario.assertSame(
        table.select(
            (column, type) ->
                type.startsWith("float") ? column + " + 0e0" : "hex(concat(" + column + "))"));
    String definitions =
        "SELECT column_name, column_type, collation_name FROM information_schema.columns WHERE"
            + " table_schema = database()";
    scenario.assertSame(definitions);
    table.assertLogSpellsValuesAsTheCopyDoes(new MySqlEngine());
  }

  @Test
  void rowsThatWereLoggedAndRolledBackNeverArrive() throws Exception {
    source.execute(
        "CREATE TABLE t (id int PRIMARY KEY)", "CREATE TABLE plain (id int) ENGINE=MyISAM");
    scenario.job("TableIncludes: [{TableName: t}]");
    scenario.sync();
    source.execute(
        "BEGIN",
        "INSERT INTO t VALUES (1)",
        "SAVEPOINT a",
        "INSERT INTO t VALUES (2)",
        "INSERT INTO plain VALUES (1)",
        "ROLLBACK TO SAVEPOINT a",
        "INSERT INTO t VALUES (3)",
        "COMMIT");
    scenario.sync();

    assertThat(destination.rows("SELECT * FROM t ORDER BY id")).containsExactly("1", "3");
  }

  @Test
  void whatHappensToOtherTablesDoesNotStopTheJob() throws Exception {
    source.execute(
        "CREATE TABLE t (id int PRIMARY KEY, long_key text UNIQUE)",
        "CREATE TABLE other (id int PRIMARY KEY, t text COMPRESSED)");
    scenario.job("TableIncludes: [{TableName: t}]");
    scenario.sync();
    source.execute(
        "XA START 'x'",
        "INSERT INTO other VALUES (1, repeat('a', 500))",
        "XA END 'x'",
        "XA PREPARE 'x'",
        "XA COMMIT 'x'",
        "INSERT INTO t VALUES (1, 'a')",
        "ALTER TABLE other NOWAIT ADD COLUMN w int AFTER id",
        "TRUNCATE other",
        "FLUSH BINARY LOGS",
        "ALTER TABLE t ADD INDEX (long_key(3))",
        "INSERT INTO t VALUES (2, 'b')");

    assertThat(scenario.run().succeeded().output()).doesNotContain("copied again");
    scenario.assertSame("SELECT * FROM t");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "ALTER TABLE t NOWAIT ADD COLUMN w int AFTER id; ALTER TABLE t DROP COLUMN w; ALTER TABLE t"
            + " DROP COLUMN n, ADD COLUMN n int DEFAULT 9",
        "CREATE TABLE _t_gho LIKE t; INSERT INTO _t_gho VALUES (5, 5); RENAME TABLE t TO _t_del,"
            + " _t_gho TO t",
        "SET binlog_format = STATEMENT; UPDATE t SET n = 7; SET binlog_format = ROW",
        "SET binlog_row_image = MINIMAL; UPDATE t SET n = 7; SET binlog_row_image = FULL"
      })
  void whatTheBinlogDoesNotSpellOutIsCopiedAgain(String statements) throws Exception {
    source.execute(
        "CREATE TABLE t (id int PRIMARY KEY, n int)", "INSERT INTO t VALUES (1, 1), (2, 2)");
    scenario.job("TableIncludes: [{TableName: t}]");
    scenario.sync();
    source.execute(statements.split("; "));
    source.execute("INSERT INTO t VALUES (3, 3)");

    scenario.run().succeeded("copied again");
    scenario.assertSame("SELECT * FROM t");
  }

  @Test
  void aTimestampKeyCollidesOnceItsUniqueIndexIsDropped() throws Exception {
    source.execute(
        "CREATE TABLE t (at timestamp(3) NOT NULL, n int, UNIQUE KEY once (at))",
        "INSERT INTO t VALUES ('2022-01-01 00:00:00.5', 1)");
    scenario.job("TableIncludes: [{TableName: t, PrimaryKey: at}]");
    scenario.sync();
    CompletableFuture<Outcome> run =
        CompletableFuture.supplyAsync(
            () -> scenario.command("run"), task -> new Thread(task).start());
    source.execute("INSERT INTO t VALUES ('2022-01-02', 2)");
    scenario.awaitSame("SELECT * FROM t", "SELECT * FROM t");
    source.execute("DROP INDEX once ON t", "INSERT INTO t VALUES ('2022-01-01 00:00:00.5', 3)");

    run.get().failed("two source rows have the key at = 2022-01-01 00:00:00.500");
    assertThat(destination.rows("SELECT n FROM t ORDER BY n")).containsExactly("1", "2");
  }

  @Test
  void anXaTransactionOnAChosenTableStopsTheJobBeforeItsRowIsWritten() throws Exception {
    source.execute("CREATE TABLE t (id int PRIMARY KEY)");
    scenario.wholeJob();
    scenario.sync();
    source.execute(
        "XA START 'x'",
        "INSERT INTO t VALUES (1)",
        "XA END 'x'",
        "XA PREPARE 'x'",
        "XA ROLLBACK 'x'");

    scenario.run().failed("XA transaction");
    assertThat(destination.rows("SELECT * FROM t")).isEmpty();
  }

  @Test
  void aPurgedBinlogIsNeverSkippedOver() throws Exception {
    source.execute("CREATE TABLE t (id int PRIMARY KEY)");
    scenario.wholeJob();
    scenario.sync();
    source.execute("INSERT INTO t VALUES (1)", "FLUSH BINARY LOGS");
    String newest = source.rows("SHOW MASTER STATUS").get(0).split("\\|", -1)[0];
    Patience.await()
        .until(
            () -> {
              // The file stays while a finished run's reader has it open, until a write wakes that.
              source.execute(
                  "REPLACE INTO t VALUES (2)",
                  "DELETE FROM t WHERE id = 2",
                  "PURGE BINARY LOGS TO '" + newest + "'");
              return source.rows("SHOW BINARY LOGS").size() == 1;
            });

    scenario.run().failed("purged", "sievesync drop");
  }

  @Test
  void lostStateIsMadeUpForFromTheBinlogWithNothingRepeated() throws Exception {
    source.execute(
        "CREATE TABLE t (id int PRIMARY KEY, version int)", "INSERT INTO t VALUES (1, 0)");
    scenario.wholeJob();
    scenario.sync();
    destination.execute(destination.engine.recordVersions("t"));
    source.execute("UPDATE t SET version = 1");
    scenario.sync();
    FileUtils.deleteDirectory(scenario.file.resolveSibling(".sievesync").toFile());
    scenario.sync();
    source.execute("UPDATE t SET version = 2");
    scenario.sync();

    assertThat(destination.rows("SELECT version FROM seen ORDER BY place"))
        .containsExactly("1", "2");
  }

  @Test
  void aCascadingForeignKeyIsRefused() throws Exception {
    source.execute(
        "CREATE TABLE parent (id int PRIMARY KEY)",
        "CREATE TABLE child (id int PRIMARY KEY, parent int, CONSTRAINT up FOREIGN KEY (parent)"
            + " REFERENCES parent (id) ON DELETE CASCADE)");
    scenario.wholeJob();

    scenario.command("validate").refused("child", "`up`", "ON DELETE CASCADE");
  }

  /** The way that MySQL, which tells no snapshot's position, gets its start. */
  @Test
  void aSettledPositionWaitsForTheTablesOpenWriters() throws Exception {
    source.execute("CREATE TABLE t (id int PRIMARY KEY)");
    MySqlSource database = new MySqlSource(Servers.endpoint("source", source.server, ""));
    try (Connection writer = source.connect();
        Connection reader = database.connect()) {
      TableSchema table =
          database.catalog(reader).describe(new TableName("", source.namespace, "t")).orElseThrow();
      writer.setAutoCommit(false);
      Sql.execute(writer, "INSERT INTO t VALUES (1)");
      List<String> notices = new ArrayList<>();

      new Binlog(database, List.of(new LoggedTable(table, Set.of("id"), Set.of("id"))))
          .settledEnd(
              reader,
              notice -> {
                notices.add(notice);
                Assertions.assertDoesNotThrow(writer::commit);
              });

      assertThat(notices).singleElement().asString().contains("open transactions");
    }
  }
}
