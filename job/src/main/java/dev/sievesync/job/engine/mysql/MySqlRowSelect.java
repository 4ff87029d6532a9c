package dev.sievesync.job.engine.mysql;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.sievesync.job.engine.jdbc.RowSelect;
import dev.sievesync.udf.row.Column;
import dev.sievesync.udf.row.ColumnType;
import java.math.BigDecimal;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/** Selects MySQL values in the text form that {@code BinlogValues} gives logged ones. */
public final class MySqlRowSelect implements RowSelect {
  @Override
  public String expression(Column column) {
    String name = MySqlDatabase.quoted(column.name());
    ColumnType type = column.type();
    return switch (type.kind()) {
      // The text protocol rounds a FLOAT to six digits, but not a DOUBLE.
      case FLOAT, DOUBLE -> name + " + 0e0";
      // Seconds since the epoch are exact in any zone, even in a repeated hour.
      case INSTANT -> "UNIX_TIMESTAMP(" + name + ")";
      case BITS -> "LPAD(BIN(" + name + " + 0), " + type.size() + ", '0')";
      case INTEGER, DECIMAL -> type.declaration().contains("zerofill") ? name + " + 0" : name;
      case TEXT, ENUM, SET -> MySqlCharsets.select(name, type);
      default -> name;
    };
  }

  @Override
  public byte @Nullable [] read(ResultSet row, int index, ColumnType type) throws SQLException {
    byte[] value = row.getBytes(index);
    if (value == null) {
      return null;
    }
    return switch (type.kind()) {
      case FLOAT, DOUBLE -> MySqlText.ofDouble(Double.parseDouble(new String(value, US_ASCII)));
      case INSTANT -> {
        long micros =
            new BigDecimal(new String(value, US_ASCII)).movePointRight(6).longValueExact();
        yield MySqlText.ofInstant(micros / 1_000_000, (int) (micros % 1_000_000), type.scale());
      }
      case TEXT, ENUM, SET -> MySqlCharsets.read(value, type);
      default -> value;
    };
  }

  @Override
  public PreparedStatement prepareStreaming(Connection connection, String sql) throws SQLException {
    PreparedStatement statement = connection.prepareStatement(sql);
    // Connector/J's sign for reading row by row.
    statement.setFetchSize(Integer.MIN_VALUE);
    return statement;
  }
}
