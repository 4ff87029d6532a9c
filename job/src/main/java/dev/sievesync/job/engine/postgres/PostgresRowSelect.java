package dev.sievesync.job.engine.postgres;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.sievesync.job.engine.jdbc.RowSelect;
import dev.sievesync.udf.row.Column;
import dev.sievesync.udf.row.ColumnType;
import dev.sievesync.udf.row.Kind;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Selects PostgreSQL values as the server's own text, which is what pgoutput sends too. */
public final class PostgresRowSelect implements RowSelect {
  /** Until the size of the rows is known. */
  private static final int FIRST_FETCH_ROWS = 8;

  /**
   * No cast takes the zone out of an array, a range or a composite, so the session's is changed
   * around it.
   */
  private static final String PRINTED_IN_UTC =
      """
      left(set_config('sievesync.zone', current_setting('TimeZone'), true), 0)
        || left(set_config('TimeZone', 'UTC', true), 0) || %s::text
        || left(set_config('TimeZone', current_setting('sievesync.zone'), true), 0)\
      """;

  @Override
  public String expression(Column column) {
    String name = PostgresDatabase.quoted(column.name());
    // A filter may move the session to the server's zone; the text must not move with it.
    if (column.type().kind() == Kind.INSTANT) {
      return name + " AT TIME ZONE 'UTC'";
    }
    return holdsInstants(column.type()) ? PRINTED_IN_UTC.formatted(name) : name;
  }

  private static boolean holdsInstants(ColumnType type) {
    return Stream.concat(
            Stream.of(type.declaration()),
            type.definitions().stream().flatMap(definition -> definition.members().stream()))
        .anyMatch(
            part ->
                type.kind() == Kind.OTHER
                    && (part.contains("with time zone") || part.contains("tstz")));
  }

  @Override
  public byte @Nullable [] read(ResultSet row, int index, ColumnType type) throws SQLException {
    // The driver hands over the text as it came, except that it decodes bytea.
    byte[] value = row.getBytes(index);
    return value != null && type.kind() == Kind.INSTANT ? withUtcOffset(value) : value;
  }

  private static byte[] withUtcOffset(byte[] dateTime) {
    String text = new String(dateTime, US_ASCII);
    if (text.endsWith("infinity")) {
      return dateTime;
    }
    return (text.endsWith(" BC") ? text.replace(" BC", "+00 BC") : text + "+00").getBytes(US_ASCII);
  }

  @Override
  public PreparedStatement prepareStreaming(Connection connection, String sql) throws SQLException {
    PreparedStatement statement = connection.prepareStatement(sql);
    statement.setFetchSize(FIRST_FETCH_ROWS);
    return statement;
  }

  @Override
  public void limitFetch(ResultSet rows, int count) throws SQLException {
    rows.setFetchSize(count);
  }
}
