package dev.sievesync.job.engine.postgres.write;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sievesync.job.config.Endpoint;
import dev.sievesync.job.engine.jdbc.Sql;
import dev.sievesync.job.testing.PostgresTestEngine;
import dev.sievesync.job.testing.Side;
import dev.sievesync.udf.row.Column;
import dev.sievesync.udf.row.ColumnType;
import dev.sievesync.udf.row.Kind;
import dev.sievesync.udf.row.Row;
import dev.sievesync.udf.row.TableName;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The server's own reading of the text judges what is sent in binary. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class PostgresLoadIT {
  private static final String TYPOS = "0000111223345678999-+.: aFg\\\t\0\u00e9";
  private static final int VARIANTS = 150;

  private Side side;
  private PostgresDestination database;
  private Connection connection;

  @BeforeAll
  void connect() throws Exception {
    side = new Side(new PostgresTestEngine(), "destination");
    side.create();
    database =
        new PostgresDestination(
            new Endpoint("destination", side.url(), side.server.user(), side.server.password()),
            side.catalog);
    connection = database.connect();
    Sql.execute(
        connection,
        "SET search_path = " + database.quote(side.namespace),
        "CREATE DOMAIN positive AS int CHECK (VALUE > 0)");
    connection.setAutoCommit(false);
  }

  @AfterAll
  void disconnect() throws Exception {
    connection.close();
    side.close();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          smallint       | INTEGER  | 0;-0;32767;-32768;007 | 32768;-32769;+1;-
          int            | INTEGER  | 2147483647;-2147483648;1 | 2147483648;-2147483649;1.0
          positive       | INTEGER  | 1;10 | 0;-1
          bigint         | INTEGER  | 9223372036854775807;-9223372036854775807 | -9223372036854775808;9223372036854775808;18446744073709551617
          numeric        | DECIMAL  | 0;-0.000;10000;0.00001;-12345678.123456789;000100.0100;5. | NaN;Infinity;.5;1e5;-
          numeric(7, 2)  | DECIMAL  | 99999.99;-0.005;0.004;-0.001;12.345 | 99999.995;100000
          boolean        | BOOLEAN  | t;f | 1;true;T
          date           | DATE     | 0001-01-01;9999-12-31;2000-02-29;1582-10-10;1999-12-31 | 0000-00-00;0000-01-01;1900-02-29;infinity;0044-03-15 BC;10000-01-01
          timestamp      | DATETIME | 0001-01-01 00:00:00;9999-12-31 23:59:59.999999;1999-12-31 23:59:59.5 | 2020-01-01 24:00:00;2016-12-31 23:59:60;2020-01-01 00:00:00.1234567;2020-01-01 10:00:00+02;2020-01-01
          timestamp(0)   | DATETIME | 1999-12-31 23:59:58.5;2000-01-01 00:00:00.5;9999-12-31 23:59:59.9 | -infinity
          timestamptz(3) | INSTANT  | 2024-02-29 12:34:56.7895+00;1883-11-18 17:00:00+00 | 2024-02-29 12:34:56-03:30;2024-02-29 12:34:56+05;2024-02-29 12:34:56;0044-03-15 12:00:00+00 BC
          uuid           | UUID     | 0190a6f3-7b2c-7def-8abc-ff00e1d2c3b4 | 0190a6f37b2c7def8abcff00e1d2c3b4
          varchar(5)     | TEXT     | a;\\N;\\.;\u00e9\u00e9\u00e9\u00e9\u00e9 | abcdef;abcde  ;
          char(3)        | TEXT     | a;abc | abcd
          text           | INTEGER  | 007;-1 | x
          json           | JSON     | {"b": 1.0,  "a": "\\n"} | {
          jsonb          | JSON     | {"b": 1.0,  "a": "\\n"};[] | "\\u0000"
          bytea          | BINARY   | a\\b;\\x00 | \\
          """)
  void aValueIsStoredOrRefusedAsItsTextWouldBe(String type, Kind kind, String usual, String odd)
      throws Exception {
    PostgresLoad load = table("v " + type, column("v", kind));
    List<String> values = new ArrayList<>(List.of(usual.split(";", -1)));
    assertThat(load.run(values.stream().map(Row::ofText).toList())).isTrue();
    assertThat(formats()).containsExactly("binary");

    Random random = new Random(16);
    int usualCount = values.size();
    values.addAll(List.of(odd.split(";", -1)));
    for (int i = 0; i < VARIANTS; i++) {
      values.add(mistyped(values.get(random.nextInt(usualCount)), random));
    }
    for (String value : values) {
      List<Row> row = List.of(Row.ofText(value));
      assertThat(stored(() -> load.run(row)))
          .as("'%s' as %s", value, type)
          .isEqualTo(stored(() -> load.runAsText(row)));
    }
  }

  @ParameterizedTest
  @CsvSource({"infinity, 1", "2020-01-01, 100000"})
  void textTakesOverAtTheFirstRowThatBinaryCannotTake(String day, int length) throws Exception {
    PostgresLoad load =
        table(
            "id int, day date, v text",
            column("id", Kind.INTEGER),
            column("day", Kind.DATE),
            column("v", Kind.TEXT));
    List<Row> rows =
        IntStream.range(0, 9_000)
            .mapToObj(
                id ->
                    id == 5_000
                        ? Row.ofText("" + id, day, "x".repeat(length))
                        : Row.ofText(
                            "" + id, id % 3 == 0 ? null : "2024-02-29", "y".repeat(id % 50)))
            .toList();

    assertThat(load.run(rows)).isTrue();

    assertThat(formats()).containsExactly("binary", "text");
    assertThat(
            Sql.list(
                connection,
                "SELECT * FROM t ORDER BY id",
                row -> Row.ofText(row.getString(1), row.getString(2), row.getString(3))))
        .isEqualTo(rows);
  }

  @Test
  void theTableDecidesTheFormAndKeepsItsTypesMeanwhile() throws Exception {
    PostgresLoad load = table("v int", column("v", Kind.INTEGER));
    List<Row> rows = List.of(Row.ofText("20240229"));
    assertThat(load.run(rows)).isTrue();
    connection.commit();

    side.execute("ALTER TABLE t ALTER v TYPE date USING v::text::date");
    assertThat(load.run(rows)).isTrue();
    assertThat(Sql.strings(connection, "SELECT v FROM t"))
        .containsExactly("2024-02-29", "2024-02-29");
    connection.commit();

    assertThat(load.binaryTypes()).containsExactly(BinaryType.DATE);
    assertThatThrownBy(() -> side.execute("BEGIN; LOCK t NOWAIT; COMMIT"))
        .hasMessageContaining("could not obtain lock");
    connection.rollback();
  }

  /** A trigger records each statement. */
  private PostgresLoad table(String definitions, Column... columns) throws SQLException {
    connection.rollback();
    Sql.execute(
        connection,
        "DROP TABLE IF EXISTS t, statements",
        "CREATE TABLE t (" + definitions + ")",
        "CREATE TABLE statements (n serial, sql text)",
        "CREATE OR REPLACE FUNCTION note() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN INSERT INTO"
            + " statements (sql) VALUES (current_query()); RETURN NULL; END'",
        "CREATE TRIGGER note AFTER INSERT ON t EXECUTE FUNCTION note()");
    connection.commit();
    return new PostgresLoad(
        database, connection, new TableName(side.catalog, side.namespace, "t"), List.of(columns));
  }

  private List<String> formats() throws SQLException {
    return Sql.strings(
        connection,
        "SELECT CASE WHEN sql LIKE '%binary%' THEN 'binary' ELSE 'text' END FROM statements ORDER"
            + " BY n");
  }

  private List<String> stored(Sql.Work<Boolean> load) throws SQLException {
    connection.rollback();
    return load.run() ? Sql.strings(connection, "SELECT t::text FROM t") : List.of("refused");
  }

  private static String mistyped(String value, Random random) {
    StringBuilder text = new StringBuilder(value);
    for (int left = 1 + random.nextInt(2); left > 0; left--) {
      int at = random.nextInt(text.length() + 1);
      String typo = "" + TYPOS.charAt(random.nextInt(TYPOS.length()));
      int kind = random.nextInt(6);
      text.replace(at, kind == 0 ? at : at + 1, kind == 1 ? "" : typo);
    }
    return text.toString();
  }

  private static Column column(String name, Kind kind) {
    return new Column(name, ColumnType.of(kind, "", ""), true);
  }
}
