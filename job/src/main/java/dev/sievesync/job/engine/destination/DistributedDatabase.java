package dev.sievesync.job.engine.destination;

import dev.sievesync.udf.row.Column;
import dev.sievesync.udf.row.TableName;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;

/**
 * A destination that spreads each table's rows over nodes, by a part of its key. Every table needs
 * a PrimaryKey and a PartKey, and keeps the key that it was created with.
 */
public interface DistributedDatabase extends DestinationDatabase {
  /** What follows a table's definition. With no columns, its rows may go anywhere. */
  String distributedBy(List<String> columns);

  /** The columns that an existing table is distributed by; none if it is not hash-distributed. */
  List<String> distributionOf(Connection connection, TableName table) throws SQLException;

  /** The statement that distributes an existing table by other columns, if there is one. */
  Optional<String> redistribute(TableName table, List<String> columns);

  /** The job's own bookkeeping is distributed by its whole key. */
  @Override
  default String createTable(
      TableDesigner designer, TableName table, List<Column> columns, List<String> key) {
    return createTable(designer, table, columns, key, key);
  }

  default String createTable(
      TableDesigner designer,
      TableName table,
      List<Column> columns,
      List<String> key,
      List<String> partKey) {
    return DestinationDatabase.super.createTable(designer, table, columns, key)
        + distributedBy(partKey);
  }
}
