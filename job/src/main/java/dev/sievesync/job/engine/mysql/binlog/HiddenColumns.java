package dev.sievesync.job.engine.mysql.binlog;

import com.github.shyiko.mysql.binlog.event.deserialization.ColumnType;
import dev.sievesync.job.engine.jdbc.Sql;
import dev.sievesync.job.engine.mysql.MySqlSource;
import dev.sievesync.job.engine.source.LoggedTable;
import dev.sievesync.udf.row.TableSchema;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.OptionalInt;
import java.util.stream.IntStream;

/**
 * Accounts for the columns that the binlog has and the catalog does not show. Each is a BIGINT that
 * the server adds by itself. Oracle MySQL's generated invisible primary key comes first. MariaDB's
 * hashes for unique indexes over long values come last, as does Alibaba RDS's implicit primary key.
 */
record HiddenColumns(Connection connection, LoggedTable table) {
  private static final String SHOW_KEY = "show_gipk_in_create_table_and_information_schema";

  /** Whether the catalog itself no longer has the planned columns. */
  boolean isAltered(MySqlSource source) throws SQLException {
    return !LoggedTable.alteredAmong(List.of(table), source.catalog(connection)).isEmpty();
  }

  /**
   * How many come before the planned columns; empty if hidden columns do not explain the logged
   * types. It changes the session's settings.
   */
  OptionalInt leading(byte[] loggedTypes) throws SQLException {
    int leading = hasHiddenGeneratedKey() ? 1 : 0;
    int end = leading + table.schema().columns().size();
    return end <= loggedTypes.length
            && IntStream.range(0, loggedTypes.length)
                .filter(i -> i < leading || i >= end)
                .allMatch(i -> loggedTypes[i] == ColumnType.LONGLONG.getCode())
        ? OptionalInt.of(leading)
        : OptionalInt.empty();
  }

  private boolean hasHiddenGeneratedKey() throws SQLException {
    TableSchema planned = table.schema();
    if (!Sql.exists(connection, "SHOW VARIABLES WHERE Variable_name = ?", SHOW_KEY)) {
      return false;
    }
    Sql.execute(connection, "SET SESSION " + SHOW_KEY + " = ON");
    return Sql.strings(
            connection,
            "SELECT COLUMN_NAME FROM information_schema.COLUMNS WHERE TABLE_SCHEMA = ? AND"
                + " TABLE_NAME = ? AND ORDINAL_POSITION = 1",
            planned.name().namespace(),
            planned.name().name())
        .stream()
        .anyMatch(first -> planned.column(first).isEmpty());
  }
}
