package dev.sievesync.job.engine.mysql.write;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import com.mysql.cj.jdbc.JdbcStatement;
import dev.sievesync.job.engine.destination.BulkWriter;
import dev.sievesync.job.engine.destination.TabSeparated;
import dev.sievesync.job.engine.jdbc.Failures;
import dev.sievesync.job.engine.jdbc.Matching;
import dev.sievesync.job.engine.jdbc.Sql;
import dev.sievesync.job.engine.mysql.MySqlDatabase;
import dev.sievesync.job.engine.mysql.MySqlText;
import dev.sievesync.job.support.Batches;
import dev.sievesync.udf.row.Column;
import dev.sievesync.udf.row.Kind;
import dev.sievesync.udf.row.Row;
import dev.sievesync.udf.row.StoredText;
import dev.sievesync.udf.row.TableName;
import java.io.InputStream;
import java.math.BigDecimal;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.StringJoiner;
import java.util.function.IntConsumer;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;

/** Writes with LOAD DATA LOCAL, or where the server has that off with {@link MySqlInserts}. */
record MySqlBulk(MySqlDatabase database, Connection connection) implements BulkWriter {
  /** MySQL 5.7, MySQL 8 and MariaDB refusing LOAD DATA LOCAL, as they can behind a proxy. */
  private static final Set<Integer> LOCAL_LOAD_IS_OFF = Set.of(1148, 3948, 4166);

  /** While the session has a stream to send, the driver opens no file that a server asks for. */
  private static void offer(Statement statement, InputStream data) throws SQLException {
    statement.unwrap(JdbcStatement.class).setLocalInfileInputStream(data);
  }

  static void offerNothing(Connection connection) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      offer(statement, InputStream.nullInputStream());
    }
  }

  @Override
  public boolean load(TableName table, List<Column> columns, List<Row> rows) throws SQLException {
    return arePlain(table, columns, rows)
        && (takesFiles()
            ? loadFile(table, columns, rows)
            : new MySqlInserts(database, connection).write(table, columns, rows, ""));
  }

  private boolean loadFile(TableName table, List<Column> columns, List<Row> rows)
      throws SQLException {
    try (Statement statement = connection.createStatement()) {
      statement.setEscapeProcessing(false);
      try {
        offer(statement, new TabSeparated(rows, columns.stream().map(MySqlBulk::encoder).toList()));
        // LOCAL turns every error into a warning. Under max_error_count=0 those are only counted.
        return statement.executeUpdate(loadData(table, columns)) == rows.size()
            && Sql.string(connection, "SHOW COUNT(*) WARNINGS").equals("0");
      } catch (SQLException e) {
        if (LOCAL_LOAD_IS_OFF.contains(e.getErrorCode()) || Failures.isAboutData(e)) {
          return false;
        }
        throw e;
      } finally {
        if (!connection.isClosed()) {
          offer(statement, InputStream.nullInputStream());
        }
      }
    }
  }

  @Override
  public boolean upsert(TableName table, List<Column> columns, List<String> key, List<Row> rows)
      throws SQLException {
    List<String> names = columns.stream().map(Column::name).toList();
    if (!takesFiles()) {
      return arePlain(table, columns, rows)
          && new MySqlInserts(database, connection)
              .write(table, columns, rows, MySqlDestination.onDuplicateKey(names, key));
    }
    List<Column> loaded = createStage(table, columns, List.of());
    if (!arePlain(stageOf(table), loaded, rows) || !loadFile(stageOf(table), loaded, rows)) {
      return false;
    }
    UnaryOperator<String> staged = name -> staged(names.indexOf(name));
    Sql.execute(
        connection,
        "INSERT INTO %s (%s) SELECT %s FROM %s%s"
            .formatted(
                database.qualify(table),
                database.quoteAll(names),
                names.stream().map(staged).collect(joining(", ")),
                database.qualify(stageOf(table)),
                MySqlDestination.onDuplicateKey(names, key)));
    return true;
  }

  @Override
  public boolean update(
      TableName table, List<Column> columns, List<String> key, List<Row> rows, IntConsumer lacking)
      throws SQLException {
    if (!load(stageOf(table), createStage(table, columns, List.of(NUMBER)), rows)) {
      return false;
    }
    List<String> names = columns.stream().map(Column::name).toList();
    UnaryOperator<String> pair =
        name -> "t." + database.quote(name) + " = s." + staged(names.indexOf(name));
    String target = database.qualify(table);
    String sameKey = key.stream().map(pair).collect(joining(" AND "));
    String stage = database.qualify(stageOf(table));
    String settings =
        names.stream().filter(name -> !key.contains(name)).map(pair).collect(joining(", "));
    if (settings.isEmpty()
        || Sql.update(
                connection,
                "UPDATE %s s STRAIGHT_JOIN %s t ON %s SET %s"
                    .formatted(stage, target, sameKey, settings))
            < rows.size()) {
      Sql.list(
              connection,
              "SELECT s.%s FROM %s s WHERE NOT EXISTS (SELECT 1 FROM %s t WHERE %s)"
                  .formatted(NUMBER.name(), stage, target, sameKey),
              row -> row.getInt(1))
          .forEach(lacking::accept);
    }
    return true;
  }

  /** Whole numbers are written into the statement, which takes a fraction of binding them. */
  @Override
  public boolean delete(TableName table, List<Column> key, List<Row> keys) throws SQLException {
    if (key.size() != 1 || key.get(0).type().kind() != Kind.INTEGER) {
      return false;
    }
    String start =
        "DELETE FROM %s WHERE %s IN ("
            .formatted(database.qualify(table), database.quote(key.get(0).name()));
    for (List<Row> batch : Batches.of(keys, Matching.MOST_ROWS)) {
      StringJoiner sql = new StringJoiner(",", start, ")");
      batch.forEach(row -> sql.add(new BigDecimal(requireNonNull(row.text(0))).toString()));
      Sql.execute(connection, sql.toString());
    }
    return true;
  }

  /**
   * Makes a temporary table with the table's columns and then some integers, and returns its
   * columns.
   */
  private List<Column> createStage(TableName table, List<Column> columns, List<Column> integers)
      throws SQLException {
    StringJoiner selected = new StringJoiner(", ");
    List<Column> loaded = new ArrayList<>();
    for (Column column : columns) {
      selected.add(database.quote(column.name()) + " " + staged(loaded.size()));
      loaded.add(new Column(staged(loaded.size()), column.type(), true));
    }
    integers.forEach(column -> selected.add(Integer.MAX_VALUE + " " + column.name()));
    loaded.addAll(integers);
    String stage = database.qualify(stageOf(table));
    Sql.execute(
        connection,
        "DROP TEMPORARY TABLE IF EXISTS " + stage,
        "CREATE TEMPORARY TABLE %s%s SELECT %s FROM %s LIMIT 0"
            .formatted(
                stage,
                MySqlDatabase.isMariaDb(connection)
                    ? " ENGINE=Aria"
                    : SurrogateKey.definition(connection)
                        .map(column -> " (" + column + ")")
                        .orElse(""),
                selected,
                database.qualify(table)));
    return loaded;
  }

  private static TableName stageOf(TableName table) {
    return new TableName("", table.namespace(), "sievesync_stage");
  }

  /** Under the table's own names, a statement could not tell the two tables' columns apart. */
  private static String staged(int column) {
    return "sievesync_" + column;
  }

  private boolean takesFiles() throws SQLException {
    return Sql.string(connection, "SELECT @@local_infile + 0").equals("1");
  }

  /** Whether each value can be sent as UTF-8 text or as bytes, and the server keeps it so. */
  private boolean arePlain(TableName table, List<Column> columns, List<Row> rows)
      throws SQLException {
    return !hasStoredText(columns, rows)
        && MySqlRowWriter.inexactColumns(database, connection, table, columns, rows).isEmpty();
  }

  /** A load has one character set for all its values. */
  private static boolean hasStoredText(List<Column> columns, List<Row> rows) {
    return IntStream.range(0, columns.size())
        .filter(i -> StoredText.mayOccurIn(columns.get(i).type()))
        .anyMatch(
            i -> rows.stream().anyMatch(row -> StoredText.isAt(row, i, columns.get(i).type())));
  }

  private String loadData(TableName table, List<Column> columns) {
    StringJoiner fields = new StringJoiner(", ");
    StringJoiner conversions = new StringJoiner(", ", " SET ", "").setEmptyValue("");
    for (int i = 0; i < columns.size(); i++) {
      String name = database.quote(columns.get(i).name());
      Kind kind = columns.get(i).type().kind();
      if (kind == Kind.BINARY || kind == Kind.BITS) {
        fields.add("@v" + i);
        conversions.add(
            name
                + (kind == Kind.BINARY
                    ? " = UNHEX(@v" + i + ")"
                    : " = CAST(CONV(@v" + i + ", 2, 10) AS UNSIGNED)"));
      } else {
        fields.add(name);
      }
    }
    return "LOAD DATA LOCAL INFILE 'rows' INTO TABLE %s CHARACTER SET utf8mb4 (%s)%s"
        .formatted(database.qualify(table), fields, conversions);
  }

  private static TabSeparated.Encoder encoder(Column column) {
    Kind kind = column.type().kind();
    return switch (kind) {
      case BINARY -> (bytes, from, to, out) -> out.hex(bytes, from, to);
      case BOOLEAN, FLOAT, INSTANT ->
          (bytes, from, to, out) ->
              out.verbatim(
                  MySqlText.forWriting(kind, Arrays.copyOfRange(bytes, from, to)).getBytes(UTF_8));
      default -> TabSeparated.ESCAPED;
    };
  }
}
