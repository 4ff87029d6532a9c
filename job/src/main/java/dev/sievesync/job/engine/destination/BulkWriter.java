package dev.sievesync.job.engine.destination;

import dev.sievesync.udf.row.Column;
import dev.sievesync.udf.row.Row;
import dev.sievesync.udf.row.TableName;
import java.sql.SQLException;
import java.util.List;

/** An engine's fastest ways of writing many rows, over one connection. */
public interface BulkWriter {
  /**
   * Inserts rows by the engine's fastest way, inside the open transaction.
   *
   * @param columns named as in the table and typed as in the source
   * @return false if any row was refused or altered, in which case the caller must roll back
   */
  boolean load(TableName table, List<Column> columns, List<Row> rows) throws SQLException;

  /**
   * Like {@link #load}, but a row replaces the one that has its key. No two have the same key.
   *
   * @return false if a row was refused or altered. Then, or after a failure, the caller rolls back
   *     and takes the plain way.
   */
  boolean upsert(TableName table, List<Column> columns, List<String> key, List<Row> rows)
      throws SQLException;
}
