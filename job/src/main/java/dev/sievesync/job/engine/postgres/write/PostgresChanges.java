package dev.sievesync.job.engine.postgres.write;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sievesync.job.engine.destination.DestinationDatabase;
import dev.sievesync.job.engine.destination.TableChanges;
import dev.sievesync.job.engine.destination.TableDesigner;
import dev.sievesync.job.engine.jdbc.Sql;
import dev.sievesync.job.engine.postgres.SqlText;
import dev.sievesync.udf.row.Column;
import dev.sievesync.udf.row.Kind;
import dev.sievesync.udf.row.TableName;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.HexFormat;

/** PostgreSQL's ways to alter a table without rewriting it. */
final class PostgresChanges extends TableChanges {

  PostgresChanges(DestinationDatabase database, TableDesigner designer, TableName table) {
    super(database, designer, table);
  }

  /** DDL takes no parameter. */
  @Override
  public boolean addColumnWith(Connection connection, Column column, Kind kind, byte[] value)
      throws SQLException {
    String text =
        kind == Kind.BINARY ? "\\x" + HexFormat.of().formatHex(value) : new String(value, UTF_8);
    Sql.execute(connection, addColumn(column) + " DEFAULT " + SqlText.literal(text));
    return true;
  }

  @Override
  public void dropDefault(Connection connection, Column column) throws SQLException {
    Sql.execute(connection, alter() + " ALTER " + database.quote(column.name()) + " DROP DEFAULT");
  }

  /** With USING, the server would rewrite the table even for a longer varchar. */
  @Override
  public String widenColumn(Column column) {
    String name = database.quote(column.name());
    return "%s ALTER %s TYPE %s%s"
        .formatted(
            alter(),
            name,
            designer.declare(column.type()),
            column.nullable() ? ", ALTER " + name + " DROP NOT NULL" : "");
  }
}
