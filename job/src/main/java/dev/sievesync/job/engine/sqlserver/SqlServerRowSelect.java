package dev.sievesync.job.engine.sqlserver;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sievesync.job.engine.jdbc.RowSelect;
import dev.sievesync.udf.row.Column;
import dev.sievesync.udf.row.ColumnType;
import dev.sievesync.udf.row.Kind;
import java.math.BigDecimal;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * Reads SQL Server's values back. Times come as the server's text, which no calendar of the JVM
 * touches.
 */
final class SqlServerRowSelect implements RowSelect {
  @Override
  public String expression(Column column) {
    String name = SqlServerDatabase.quoted(column.name());
    return switch (column.type().kind()) {
      case DATE, TIME, DATETIME -> "CONVERT(varchar(40), " + name + ", 121)";
      case INSTANT -> "CONVERT(varchar(40), SWITCHOFFSET(" + name + ", '+00:00'), 121)";
      default -> name;
    };
  }

  @Override
  public byte @Nullable [] read(ResultSet row, int index, ColumnType type) throws SQLException {
    if (type.kind() == Kind.BINARY) {
      return row.getBytes(index);
    }
    Object value = row.getObject(index);
    if (value == null) {
      return null;
    }
    String text = value instanceof BigDecimal number ? number.toPlainString() : value.toString();
    String formatted =
        switch (type.kind()) {
          case BOOLEAN -> value.equals(true) ? "1" : "0";
          case UUID -> text.toLowerCase(Locale.ROOT);
          case TIME -> text.replaceFirst("\\.0+$|(\\.\\d*?)0+$", "$1");
          case INSTANT -> text.replace(" +00:00", "+00");
          default -> text;
        };
    return formatted.getBytes(UTF_8);
  }

  /** The driver reads a result from the socket as it is asked for rows. */
  @Override
  public PreparedStatement prepareStreaming(Connection connection, String sql) throws SQLException {
    return connection.prepareStatement(sql);
  }
}
