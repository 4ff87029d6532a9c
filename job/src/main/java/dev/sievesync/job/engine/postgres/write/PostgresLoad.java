package dev.sievesync.job.engine.postgres.write;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.sievesync.job.engine.destination.BulkWriter;
import dev.sievesync.job.engine.destination.TabSeparated;
import dev.sievesync.job.engine.jdbc.Failures;
import dev.sievesync.job.engine.postgres.PostgresDatabase;
import dev.sievesync.udf.row.Column;
import dev.sievesync.udf.row.Kind;
import dev.sievesync.udf.row.Row;
import dev.sievesync.udf.row.TableName;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import org.postgresql.PGConnection;
import org.postgresql.jdbc.PgResultSet;

/** A {@link BulkWriter#load} by {@code COPY}. */
public record PostgresLoad(
    PostgresDatabase database, Connection connection, TableName table, List<Column> columns) {
  private static final byte[] HEX_PREFIX = "\\\\x".getBytes(US_ASCII);

  /** Sends rows in binary, which the server reads faster, for as long as their values allow. */
  boolean run(List<Row> rows) throws SQLException {
    List<BinaryType> types = binaryTypes();
    if (types.size() < columns.size()) {
      return runAsText(rows);
    }
    BinaryRows binary = new BinaryRows(rows, types);
    return copy(" (FORMAT binary)", binary) == binary.taken()
        && (binary.taken() == rows.size() || runAsText(rows.subList(binary.taken(), rows.size())));
  }

  public boolean runAsText(List<Row> rows) throws SQLException {
    List<TabSeparated.Encoder> encoders = columns.stream().map(PostgresLoad::encoder).toList();
    return copy("", new TabSeparated(rows, encoders)) == rows.size();
  }

  /**
   * Those of the columns that have one. The server would take an integer's bytes for a date's, so
   * the types are asked for each time, by a query whose lock keeps them until the transaction ends.
   */
  List<BinaryType> binaryTypes() throws SQLException {
    try (Statement statement = connection.createStatement()) {
      statement.setEscapeProcessing(false);
      try (ResultSet none =
          statement.executeQuery(
              "SELECT %s FROM ONLY %s WHERE false".formatted(names(), database.qualify(table)))) {
        List<BinaryType> types = new ArrayList<>();
        for (int i = 0; i < columns.size(); i++) {
          int oid = none.unwrap(PgResultSet.class).getColumnOID(i + 1);
          BinaryType.of(columns.get(i).type().kind(), oid).ifPresent(types::add);
        }
        return types;
      }
    }
  }

  /** Returns how many rows were written, and -1 if one was refused. */
  private long copy(String options, InputStream data) throws SQLException {
    String sql = "COPY %s (%s) FROM STDIN%s".formatted(database.qualify(table), names(), options);
    try {
      return connection.unwrap(PGConnection.class).getCopyAPI().copyIn(sql, data);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    } catch (SQLException e) {
      if (Failures.isAboutData(e)) {
        return -1;
      }
      throw e;
    }
  }

  private String names() {
    return database.quoteAll(columns.stream().map(Column::name).toList());
  }

  private static TabSeparated.Encoder encoder(Column column) {
    if (column.type().kind() != Kind.BINARY) {
      return TabSeparated.ESCAPED;
    }
    return (bytes, from, to, out) -> {
      if (out.startsValue()) {
        out.verbatim(HEX_PREFIX);
      }
      out.hex(bytes, from, to);
    };
  }
}
