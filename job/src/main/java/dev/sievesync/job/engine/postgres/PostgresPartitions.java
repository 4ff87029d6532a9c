package dev.sievesync.job.engine.postgres;

import dev.sievesync.job.engine.jdbc.Sql;
import dev.sievesync.udf.row.Partition;
import dev.sievesync.udf.row.TableSchema;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/** Reads what the catalog tells of tables' partitions. */
public final class PostgresPartitions {
  /**
   * Truncating or rewriting a partition gives it a new file, and attaching it writes its row of
   * pg_inherits. Unlike pg_partition_tree, the query takes no lock.
   */
  private static final String TREE =
      """
      WITH RECURSIVE part(root, id, version) AS (
        SELECT id, id, '' FROM unnest(?::oid[]) id
        UNION ALL SELECT root, inhrelid, relfilenode || ':' || i.xmin::text
        FROM part JOIN pg_inherits i ON inhparent = id JOIN pg_class c ON c.oid = inhrelid
        WHERE relispartition)
      """;

  /**
   * A column's row has the transaction and command that last wrote it, and that of ctid those that
   * made the table. Attaching a table writes the rows of all its columns, in a later command even
   * if the transaction is the same. A table's first file has the number of its oid.
   */
  private static final String UNTOUCHED =
      """
      SELECT c.oid::text FROM pg_class c JOIN pg_attribute made ON made.attrelid = c.oid AND made.attnum = -1
      WHERE c.oid = ANY (?::oid[]) AND relispartition
        AND (relkind = 'p' OR (relkind = 'r' AND relfilenode = c.oid AND relpersistence = 'p'))
        AND EXISTS (SELECT 1 FROM pg_attribute a WHERE a.attrelid = c.oid AND a.attnum > 0
          AND a.xmin = made.xmin AND a.cmin = made.cmin AND a.xmax::text = '0')
      """;

  private PostgresPartitions() {}

  /** By the oids of {@code tables}, which is an array. */
  static Map<Long, List<Partition>> of(Connection connection, String tables) throws SQLException {
    return Sql.grouped(
        connection,
        TREE + "SELECT root, id::text, version FROM part WHERE id <> root ORDER BY id",
        row -> row.getLong(1),
        row -> new Partition(row.getString(2), row.getString(3)),
        tables);
  }

  /** Whether the table has these very partitions. */
  public static boolean areAsPlanned(Connection connection, TableSchema table) throws SQLException {
    return Set.copyOf(
            Sql.strings(
                connection,
                TREE + "SELECT id || ' ' || version FROM part WHERE id <> root",
                "{" + table.objectId() + "}"))
        .equals(
            table.partitions().stream()
                .map(each -> each.id() + " " + each.version())
                .collect(Collectors.toSet()));
  }

  /**
   * The ids of those that were made by CREATE TABLE ... PARTITION OF, and never detached, truncated
   * or rewritten since. The WAL has all their rows.
   */
  public static Set<String> untouched(Connection connection, List<Partition> among)
      throws SQLException {
    return Set.copyOf(
        Sql.strings(
            connection,
            UNTOUCHED,
            PostgresCatalog.array(among.stream().map(each -> Long.parseLong(each.id())))));
  }
}
