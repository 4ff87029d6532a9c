package dev.sievesync.job.engine.postgres.write;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.util.stream.Collectors.joining;

import dev.sievesync.job.engine.destination.BulkWriter;
import dev.sievesync.job.engine.destination.TabSeparated;
import dev.sievesync.job.engine.jdbc.Failures;
import dev.sievesync.job.engine.jdbc.Sql;
import dev.sievesync.job.engine.postgres.PostgresDatabase;
import dev.sievesync.udf.row.Column;
import dev.sievesync.udf.row.Kind;
import dev.sievesync.udf.row.Row;
import dev.sievesync.udf.row.TableName;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import org.postgresql.PGConnection;

/** Writes with COPY. */
record PostgresBulk(PostgresDatabase database, Connection connection) implements BulkWriter {
  private static final int FIRST_WITH_MERGE = 15;
  private static final TableName STAGE = new TableName("", "pg_temp", "sievesync_stage");
  private static final byte[] HEX_PREFIX = "\\\\x".getBytes(US_ASCII);

  @Override
  public boolean load(TableName table, List<Column> columns, List<Row> rows) throws SQLException {
    String sql =
        "COPY %s (%s) FROM STDIN"
            .formatted(
                database.qualify(table),
                database.quoteAll(columns.stream().map(Column::name).toList()));
    InputStream text = new TabSeparated(rows, columns.stream().map(PostgresBulk::encoder).toList());
    try {
      return connection.unwrap(PGConnection.class).getCopyAPI().copyIn(sql, text) == rows.size();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    } catch (SQLException e) {
      if (Failures.isAboutData(e)) {
        return false;
      }
      throw e;
    }
  }

  /** MERGE finds each row once, where ON CONFLICT first tries to insert it and then locks it. */
  @Override
  public boolean upsert(TableName table, List<Column> columns, List<String> key, List<Row> rows)
      throws SQLException {
    if (connection.getMetaData().getDatabaseMajorVersion() < FIRST_WITH_MERGE) {
      return false;
    }
    List<String> names = columns.stream().map(Column::name).toList();
    Sql.execute(
        connection,
        "CREATE TEMP TABLE %s AS SELECT %s FROM %s WITH NO DATA"
            .formatted(STAGE.name(), database.quoteAll(names), database.qualify(table)));
    // A key may be an identity column, which cannot be set.
    List<String> others = names.stream().filter(name -> !key.contains(name)).toList();
    if (!load(STAGE, columns, rows)) {
      return false;
    }
    Sql.execute(
        connection,
        """
        SET LOCAL jit = off;
        MERGE INTO %s t USING (SELECT * FROM %s ORDER BY %s) s ON %s
        WHEN MATCHED THEN %s
        WHEN NOT MATCHED THEN INSERT (%s) OVERRIDING SYSTEM VALUE VALUES (%s);
        DROP TABLE %2$s
        """
            .formatted(
                database.qualify(table),
                database.qualify(STAGE),
                database.quoteAll(key),
                each(key, "t.%1$s = s.%1$s", " AND "),
                others.isEmpty()
                    ? "DO NOTHING"
                    : "UPDATE SET " + each(others, "%1$s = s.%1$s", ", "),
                database.quoteAll(names),
                each(names, "s.%s", ", ")));
    return true;
  }

  private static String each(List<String> columns, String template, String separator) {
    return columns.stream()
        .map(column -> template.formatted(PostgresDatabase.quoted(column)))
        .collect(joining(separator));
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
