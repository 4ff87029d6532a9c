package dev.sievesync.job.engine.postgres.write;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sievesync.job.config.Endpoint;
import dev.sievesync.job.engine.destination.BulkWriter;
import dev.sievesync.job.engine.jdbc.Sql;
import dev.sievesync.job.testing.PostgresTestEngine;
import dev.sievesync.job.testing.Side;
import dev.sievesync.udf.row.Column;
import dev.sievesync.udf.row.ColumnType;
import dev.sievesync.udf.row.Kind;
import dev.sievesync.udf.row.Row;
import dev.sievesync.udf.row.TableName;
import java.sql.Connection;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A job hides a bulk write that fails, by taking the plain way. */
class PostgresBulkIT {
  private static final List<String> KEY = List.of("id");
  private static final String STAGES =
      "SELECT oid FROM pg_class WHERE relnamespace = pg_my_temp_schema() AND relkind = 'r' ORDER BY"
          + " 1";

  @Test
  void stagesAreKeptAndASmallBatchDoesNotScanItsTable() throws Exception {
    try (Side side = new Side(new PostgresTestEngine(), "destination")) {
      side.create();
      side.execute(
          "CREATE TABLE t (id int PRIMARY KEY, v text)",
          "INSERT INTO t SELECT n, 'old' FROM " + side.engine.series(30_000),
          "ANALYZE t",
          "CREATE DOMAIN word AS text",
          "CREATE TABLE own_type (id int PRIMARY KEY, v word)");
      PostgresDestination database = destination(side);
      TableName table = new TableName(side.catalog, side.namespace, "t");
      try (Connection connection = database.connect()) {
        List<Column> columns = database.catalog(connection).describe(table).orElseThrow().columns();
        BulkWriter bulk = database.bulk(connection);
        bulk.keepStages();
        connection.setAutoCommit(false);

        assertThat(bulk.upsert(table, columns, KEY, rows(29_501, "a"))).isTrue();
        assertThat(bulk.upsert(table, columns, KEY, rows(1, "b"))).isTrue();
        assertThat(bulk.delete(table, columns.subList(0, 1), rows(501, ""))).isTrue();
        assertThat(
                Sql.string(
                    connection,
                    "SELECT pg_stat_get_xact_numscans(?::regclass)",
                    database.qualify(table)))
            .isEqualTo("0");
        assertThat(Sql.string(connection, "SHOW enable_hashjoin")).isEqualTo("on");
        connection.commit();
        List<String> stages = Sql.strings(connection, STAGES);
        assertThat(bulk.upsert(table, columns, KEY, rows(30_001, "c"))).isTrue();
        TableName ownType = new TableName(side.catalog, side.namespace, "own_type");
        assertThat(bulk.upsert(ownType, columns, KEY, rows(1, "d"))).isTrue();
        connection.commit();

        assertThat(Sql.strings(connection, STAGES)).hasSize(2).isEqualTo(stages);
      }
      assertThat(side.rows("SELECT v, count(*) FROM t GROUP BY v ORDER BY v"))
          .containsExactly("a|500", "b|500", "c|1000", "old|28000");
    }
  }

  /** As text, 9999 is the highest of the keys, so no order tells which are new. */
  @ParameterizedTest
  @CsvSource({"bigint, 500", "numeric(20), 500", "text, 1000"})
  void keysAboveTheHighestPassTheStageBy(String keyType, String staged) throws Exception {
    try (Side side = new Side(new PostgresTestEngine(), "destination")) {
      side.create();
      side.execute(
          "CREATE TABLE t (id " + keyType + " PRIMARY KEY, v text)",
          "INSERT INTO t SELECT n, 'old' FROM " + side.engine.series(10_500));
      PostgresDestination database = destination(side);
      List<Column> columns =
          List.of(
              new Column("id", ColumnType.of(Kind.INTEGER, "int8", "bigint"), false),
              new Column("v", ColumnType.of(Kind.TEXT, "text", "text"), true));
      TableName table = new TableName(side.catalog, side.namespace, "t");
      try (Connection connection = database.connect()) {
        BulkWriter bulk = database.bulk(connection);
        bulk.keepStages();
        connection.setAutoCommit(false);

        assertThat(bulk.upsert(table, columns, KEY, rows(10_001, "new"))).isTrue();
        String stage = Sql.string(connection, "SELECT oid::regclass FROM (" + STAGES + ") stages");
        assertThat(Sql.string(connection, "SELECT count(*) FROM " + stage)).isEqualTo(staged);
        connection.commit();
      }
      assertThat(side.rows("SELECT v, count(*) FROM t GROUP BY v ORDER BY v"))
          .containsExactly("new|1000", "old|10000");
    }
  }

  private static PostgresDestination destination(Side side) {
    return new PostgresDestination(
        new Endpoint("destination", side.url(), side.server.user(), side.server.password()),
        side.catalog);
  }

  private static List<Row> rows(int first, String value) {
    return IntStream.range(first, first + 1_000)
        .mapToObj(id -> Row.ofText(Integer.toString(id), value))
        .toList();
  }
}
