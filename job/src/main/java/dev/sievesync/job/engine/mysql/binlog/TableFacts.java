package dev.sievesync.job.engine.mysql.binlog;

import static java.util.Objects.requireNonNullElse;

import dev.sievesync.job.engine.jdbc.Sql;
import dev.sievesync.job.engine.mysql.MySqlDatabase;
import dev.sievesync.udf.row.TableName;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;

/**
 * What a table's DDL does not say, and depends on.
 *
 * @param charset the table's default. DDL that changes it is never followed in place
 * @param utf8 the catalog's name for the character set that DDL calls utf8
 * @param generated its generated columns
 */
record TableFacts(boolean onMariaDb, String charset, String utf8, List<String> generated) {

  static TableFacts of(Connection connection, TableName table) throws SQLException {
    String where = " WHERE TABLE_SCHEMA = ? AND TABLE_NAME = ?";
    return new TableFacts(
        MySqlDatabase.isMariaDb(connection),
        Sql.first(
                connection,
                "SELECT SUBSTRING_INDEX(TABLE_COLLATION, '_', 1) FROM information_schema.TABLES"
                    + where,
                row -> requireNonNullElse(row.getString(1), ""),
                table.namespace(),
                table.name())
            .orElse(""),
        Sql.string(connection, "SELECT CHARSET(CONVERT('' USING utf8))"),
        Sql.strings(
            connection,
            "SELECT COLUMN_NAME FROM information_schema.COLUMNS"
                + where
                + " AND EXTRA REGEXP '(VIRTUAL|STORED) GENERATED'",
            table.namespace(),
            table.name()));
  }
}
