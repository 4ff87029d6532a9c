package dev.sievesync.job.contract;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.sievesync.job.testing.AlsoOnNewest;
import dev.sievesync.job.testing.Capability;
import dev.sievesync.job.testing.Needs;
import dev.sievesync.job.testing.Stories;
import dev.sievesync.job.testing.TestEngine;
import java.sql.SQLException;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** The destination holds the chosen rows and columns, under the chosen names. */
abstract class SliceStories extends Stories {
  SliceStories(TestEngine from, TestEngine to) {
    super(from, to);
  }

  @Test
  @AlsoOnNewest
  void rowsEnterAndLeaveAFilteredRenamedTable() throws Exception {
    String filter =
        "id < 100 and (n > 10 or city in ('Oslo', 'Rome')) and not (day < '2022-01-01') and card is"
            + " not null";
    source.execute(
        "CREATE TABLE orders (id int PRIMARY KEY, n int, city varchar(20), day date, card"
            + " varchar(20))",
        "CREATE TABLE tmp_orders (id int PRIMARY KEY)",
        "INSERT INTO orders SELECT n, 20, 'Bern', DATE '2022-06-01', 'secret' FROM "
            + source.engine.series(12),
        "INSERT INTO orders VALUES (20, 5, 'Bern', '2022-06-01', 'c'), (21, NULL, 'OSLO',"
            + " '2022-01-01', 'c'), (22, 20, NULL, NULL, 'c'), (23, 20, 'Bern', '2021-12-31', 'c'),"
            + " (200, 20, 'Bern', '2022-06-01', 'c')");
    scenario.job(
        """
        AllTable: true, TableExcludes: [{TableName: "tmp_.*"}],
        TableIncludes: [{TableName: orders, NewTableName: Picked, FilterCondition: "%s",
          ColumnIncludes: [{ColumnName: city}, {ColumnName: id, NewColumnName: OrderId}, {ColumnName: n}]}]\
        """
            .formatted(filter));
    String slice = "SELECT city, id, n FROM orders WHERE " + filter;

    scenario.command("validate").succeeded("CREATE TABLE", filter, "id -> OrderId", "day, card");
    assertThat(tables()).isEmpty();
    scenario.sync();
    scenario.assertSame(slice, "SELECT * FROM \"Picked\"");
    assertThat(tables()).containsExactly("Picked");

    source.execute(
        "UPDATE orders SET n = 5 WHERE id = 1",
        "UPDATE orders SET n = 20 WHERE id = 20",
        "UPDATE orders SET n = NULL WHERE id = 2",
        "UPDATE orders SET n = NULL, city = 'rome' WHERE id = 3",
        "UPDATE orders SET card = NULL WHERE id = 4",
        "UPDATE orders SET day = '2022-01-01' WHERE id IN (22, 23)",
        "UPDATE orders SET day = NULL WHERE id = 5",
        "UPDATE orders SET id = 106 WHERE id = 6",
        "UPDATE orders SET id = 6 WHERE id = 200",
        "UPDATE orders SET id = 70 WHERE id = 7",
        "DELETE FROM orders WHERE id IN (8, 9)",
        "INSERT INTO orders VALUES (9, 11, NULL, '2030-01-01', 'c'), (30, 1, 'Rome', '2030-01-01',"
            + " 'c'), (31, 1, 'Bern', '2030-01-01', 'c')",
        "INSERT INTO tmp_orders VALUES (1)");
    scenario.sync();
    scenario.assertSame(slice, "SELECT city, \"OrderId\", n FROM \"Picked\"");
  }

  @Test
  @AlsoOnNewest
  void valuesArriveUnchangedInTheCopyAndInTheLog() throws Exception {
    source.execute(
        "CREATE TABLE v (id bigint PRIMARY KEY, s smallint NOT NULL, d decimal(30,10), f double precision, t text, c varchar(9), day date, stamp %s, b %s)"
            .formatted(source.engine.dateTime(), source.engine.binary()));
    insertValues(0);
    scenario.wholeJob();
    scenario.sync();
    insertValues(10);
    scenario.sync();

    scenario.assertSame("SELECT * FROM v");
    assertThat(
            destination.rows(
                "SELECT column_name FROM information_schema.columns WHERE is_nullable = 'NO' AND table_schema = '%s' ORDER BY 1"
                    .formatted(destination.namespace)))
        .containsExactly("id", "s");
    // An engine may pass over a row whose key is taken, where the others refuse it.
    Throwable refusal =
        catchThrowable(() -> destination.execute("INSERT INTO v (id, s) VALUES (1, 1)"));
    assertThat(refusal == null || refusal.getMessage().contains("uplicate"))
        .as("%s", refusal)
        .isTrue();
    assertThat(destination.rows("SELECT s FROM v WHERE id = 1")).containsExactly("-32768");
  }

  private void insertValues(int base) throws SQLException {
    byte[] everyByte = new byte[256];
    IntStream.range(0, 256).forEach(i -> everyByte[i] = (byte) i);
    source.update(
        "INSERT INTO v VALUES (?, -32768, -99999999999999999999.9999999999, 1.7976931348623157e308,"
            + " ?, 'a  ', '0001-01-01', '2018-11-04 00:30:00.000001', ?)",
        base + 1,
        "tab\t line\n return\r slash\\ \\N 'quote' \"double\" 😀 汉字",
        everyByte);
    source.update(
        "INSERT INTO v VALUES (?, 32767, 0.0000000001, 0.1, '', ?, '9999-12-31', '1582-10-10"
            + " 23:59:59.999999', ?)",
        Long.MAX_VALUE - base,
        "\\N",
        new byte[0]);
    source.update("INSERT INTO v (id, s) VALUES (?, 0)", Long.MIN_VALUE + base);
  }

  @Test
  @Needs(Capability.QUOTED_NAMES)
  void awkwardNamesWorkEndToEnd() throws Exception {
    String columns =
        "\"select\" int, \"a.b\" int, \"it's ?\" int, \"back`tick\" int, \"q\"\"uote :x\" int,"
            + " \"名字\" varchar(9)";
    String table = "\"订单 a.b$'`\"\"\"";
    source.execute(
        "CREATE TABLE " + table + " (" + columns + ", PRIMARY KEY (\"select\", \"a.b\"))",
        "INSERT INTO "
            + table
            + " VALUES (1, 1, 1, 1, 1, '一'), (2, 2, 2, 2, 2, '二'), (3, 3, 3, 3, 3, '三')");
    scenario.job(
        """
        TableIncludes: [{TableName: "订单 a.b$'`\\"", NewTableName: "order; -- `新`?",
          FilterCondition: "`名字` <> '二' and `back``tick` > 0"}]\
        """);
    scenario.sync();
    source.execute(
        "UPDATE " + table + " SET \"名字\" = '四' WHERE \"select\" = 2",
        "UPDATE " + table + " SET \"名字\" = '二' WHERE \"select\" = 3",
        "UPDATE " + table + " SET \"a.b\" = 9 WHERE \"select\" = 1");
    scenario.sync();

    scenario.assertSame(
        "SELECT * FROM " + table + " WHERE \"名字\" <> '二'",
        "SELECT " + columns.replaceAll(" (int|varchar\\(9\\))", "") + " FROM \"order; -- `新`?\"");
  }

  @Test
  void oneTableSplitsIntoSeveral() throws Exception {
    source.execute(
        "CREATE TABLE t (id int PRIMARY KEY, n int)",
        "INSERT INTO t SELECT n, n FROM " + source.engine.series(40));
    scenario.job(
        IntStream.range(0, 4)
            .mapToObj(
                part ->
                    "{TableName: t, NewTableName: t%d, FilterCondition: \"id %% 4 = %d\"}"
                        .formatted(part, part))
            .collect(joining(", ", "TableIncludes: [", "]")));
    scenario.sync();
    source.execute(
        "UPDATE t SET id = id + 101 WHERE id <= 10",
        "DELETE FROM t WHERE id BETWEEN 11 AND 15",
        "UPDATE t SET n = 0");
    scenario.sync();

    for (int part = 0; part < 4; part++) {
      scenario.assertSame("SELECT * FROM t WHERE id % 4 = " + part, "SELECT * FROM t" + part);
    }
  }

  @Test
  void namesThatTheDestinationCannotTakeAreRefused() throws Exception {
    source.execute(
        "CREATE TABLE t (id int PRIMARY KEY, n int)", "CREATE TABLE u (id int PRIMARY KEY, n int)");
    scenario.job(
        """
        TableIncludes: [{TableName: t, NewTableName: %s},
          {TableName: u, ColumnIncludes: [{ColumnName: id}, {ColumnName: n, NewColumnName: id}]}]\
        """
            .formatted("x".repeat(129)));

    scenario.command("validate").refused("2 problems", "longer than", "would be one column");
  }

  private List<String> tables() {
    return destination.rows(
        "SELECT table_name FROM information_schema.tables WHERE table_schema = '"
            + destination.namespace
            + "'");
  }
}
