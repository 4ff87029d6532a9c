package dev.sievesync.job.engine.postgres.write;

import dev.sievesync.job.engine.destination.Constraints;
import dev.sievesync.job.engine.jdbc.Sql;
import dev.sievesync.job.engine.postgres.PostgresCatalog;
import dev.sievesync.udf.row.TableName;
import java.sql.Connection;
import java.sql.SQLException;

/**
 * Reads the unique indexes, exclusion constraints and foreign keys of a table and its partitions.
 */
final class PostgresConstraints {
  private static final String TABLES =
      """
      WITH root AS (
        SELECT c.oid FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace
        WHERE nspname = ?::text AND relname = ?::text),
      tables AS (SELECT oid FROM root UNION SELECT relid FROM root, pg_partition_tree(root.oid))
      """;

  /** Of an exclusion constraint, the parts that it compares with = narrow the search. */
  private static final String EXCLUSIONS =
      """
      SELECT relname,
        ARRAY(SELECT attname::text FROM generate_series(0, indnkeyatts - 1) k
          JOIN pg_attribute ON attrelid = indrelid AND attnum = indkey[k] WHERE indisunique ORDER BY k),
        ARRAY(SELECT pg_get_indexdef(indexrelid, k, false) FROM generate_series(1, indnkeyatts) k
          WHERE indisunique OR conexclop[k] IN (SELECT oid FROM pg_operator WHERE oprname = '=')),
        CASE WHEN conname IS NULL THEN format('DROP INDEX %s', indexrelid::regclass)
          ELSE format('ALTER TABLE %s DROP CONSTRAINT %I', indrelid::regclass, conname) END
      FROM pg_index JOIN pg_class c ON c.oid = indexrelid
        LEFT JOIN pg_constraint ON conindid = indexrelid AND contype <> 'f'
      WHERE (indisunique OR indisexclusion) AND NOT relispartition AND indrelid IN (TABLE tables)
      ORDER BY 1
      """;

  private static final String FOREIGN_KEYS =
      """
      SELECT format('ALTER TABLE %s DROP CONSTRAINT %I', conrelid::regclass, conname) FROM pg_constraint
      WHERE contype = 'f' AND conparentid = 0 AND (conrelid IN (TABLE tables) OR confrelid IN (TABLE tables))
      ORDER BY 1
      """;

  private PostgresConstraints() {}

  static Constraints of(Connection connection, TableName table) throws SQLException {
    return new Constraints(
        Sql.list(
            connection,
            TABLES + EXCLUSIONS,
            row ->
                new Constraints.Exclusion(
                    row.getString(1),
                    PostgresCatalog.strings(row, 2),
                    PostgresCatalog.strings(row, 3),
                    row.getString(4)),
            table.namespace(),
            table.name()),
        Sql.strings(connection, TABLES + FOREIGN_KEYS, table.namespace(), table.name()));
  }
}
