package dev.sievesync.job.sink;

import dev.sievesync.job.engine.DestinationDatabase;
import dev.sievesync.udf.row.Column;
import dev.sievesync.udf.row.Row;
import dev.sievesync.udf.row.TableName;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.flink.connector.jdbc.core.database.dialect.JdbcDialect;
import org.apache.flink.connector.jdbc.internal.executor.JdbcBatchStatementExecutor;

/** Batched statements on one table, for rows whose first cells are its columns. */
final class TableWriter {
  private static final int ROWS_PER_BATCH = 4_096;
  private static final int KEYS_PER_STATEMENT = 500;

  interface Reader {
    void read(ResultSet row) throws SQLException;
  }

  private final DestinationDatabase database;
  private final Connection connection;
  private final TableName table;
  private final List<Column> columns;
  private final List<Integer> key;
  private final String insert;
  private final String upsert;

  /**
   * Makes a writer.
   *
   * @param columns named as in the table and typed as the rows are spelt
   */
  TableWriter(
      DestinationDatabase database,
      Connection connection,
      TableName table,
      List<Column> columns,
      List<Integer> key) {
    this.database = database;
    this.connection = connection;
    this.table = table;
    this.columns = columns;
    this.key = key;
    JdbcDialect dialect = database.statementsFor(table);
    String[] names = columns.stream().map(Column::name).toArray(String[]::new);
    this.insert = dialect.getInsertIntoStatement(table.name(), names);
    this.upsert =
        dialect
            .getUpsertStatement(table.name(), names, names(key).toArray(String[]::new))
            .orElseThrow();
  }

  boolean bulkLoad(List<Row> rows) throws SQLException {
    return database.bulkLoad(connection, table, columns, rows);
  }

  void upsert(List<Row> rows) throws SQLException {
    execute(upsert, rows);
  }

  void insertIfAbsent(List<Row> rows) throws SQLException {
    execute(insert + database.onConflictKeep(names(key).get(0)), rows);
  }

  private void execute(String sql, List<Row> rows) throws SQLException {
    List<Integer> all = IntStream.range(0, columns.size()).boxed().toList();
    JdbcBatchStatementExecutor<Row> executor =
        JdbcBatchStatementExecutor.simple(sql, (statement, row) -> bind(statement, 1, row, all));
    executor.prepareStatements(connection);
    try {
      for (List<Row> batch : slices(rows, ROWS_PER_BATCH)) {
        for (Row row : batch) {
          executor.addToBatch(row);
        }
        executor.executeBatch();
      }
    } finally {
      executor.closeStatements();
    }
  }

  void delete(List<Row> rows) throws SQLException {
    for (List<Row> batch : slices(rows, KEYS_PER_STATEMENT)) {
      try (PreparedStatement statement = byKeys("DELETE", batch, "")) {
        statement.executeUpdate();
      }
    }
  }

  /** Reads one column of the rows that have these keys, and locks them for the transaction. */
  void lock(List<Row> rows, String column, Reader reader) throws SQLException {
    for (List<Row> batch : slices(rows, KEYS_PER_STATEMENT)) {
      try (PreparedStatement statement =
              byKeys("SELECT " + database.quote(column), batch, " FOR UPDATE");
          ResultSet result = statement.executeQuery()) {
        while (result.next()) {
          reader.read(result);
        }
      }
    }
  }

  private PreparedStatement byKeys(String head, List<Row> rows, String tail) throws SQLException {
    String condition =
        key.size() == 1
            ? database.quoteAll(names(key))
                + " IN ("
                + String.join(", ", Collections.nCopies(rows.size(), "?"))
                + ")"
            : String.join(" OR ", Collections.nCopies(rows.size(), database.allEqual(names(key))));
    PreparedStatement statement =
        connection.prepareStatement(
            head + " FROM " + database.qualify(table) + " WHERE " + condition + tail);
    for (int i = 0; i < rows.size(); i++) {
      bind(statement, 1 + i * key.size(), rows.get(i), key);
    }
    return statement;
  }

  private void bind(PreparedStatement statement, int first, Row row, List<Integer> places)
      throws SQLException {
    int parameter = first;
    for (int place : places) {
      database.bind(statement, parameter++, columns.get(place).type().kind(), row.bytes(place));
    }
  }

  private List<String> names(List<Integer> places) {
    return places.stream().map(place -> columns.get(place).name()).toList();
  }

  static List<List<Row>> slices(List<Row> rows, int size) {
    return IntStream.iterate(0, from -> from < rows.size(), from -> from + size)
        .mapToObj(from -> rows.subList(from, Math.min(from + size, rows.size())))
        .toList();
  }
}
