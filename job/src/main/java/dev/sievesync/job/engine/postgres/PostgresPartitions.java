package dev.sievesync.job.engine.postgres;

import static java.util.Objects.requireNonNullElse;

import dev.sievesync.job.engine.jdbc.Sql;
import dev.sievesync.udf.row.Bounds;
import dev.sievesync.udf.row.Partition;
import dev.sievesync.udf.row.TableSchema;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/** Reads what the catalog tells of tables' partitions. */
public final class PostgresPartitions {
  /**
   * Truncating or rewriting a partition gives it a new file, and attaching it writes its row of
   * pg_inherits. Unlike pg_partition_tree, the query takes no lock.
   */
  private static final String TREE =
      """
      WITH RECURSIVE part(root, id, version, top) AS (
        SELECT id, id, '', NULL::oid FROM unnest(?::oid[]) id
        UNION ALL SELECT root, inhrelid, relfilenode || ':' || i.xmin::text, coalesce(top, inhrelid)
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

  /** A partition of a partition gets the bounds of the topmost one. */
  private static final String BOUNDS =
      """
      SELECT root, id::text, version, pg_get_expr(relpartbound, 0),
        (SELECT attname FROM pg_partitioned_table JOIN pg_opclass o ON o.oid = partclass[0]
         JOIN pg_attribute ON attrelid = partrelid AND attnum = partattrs[0]
         WHERE partrelid = root AND partnatts = 1 AND opcdefault)
      FROM part JOIN pg_class c ON c.oid = top ORDER BY id
      """;

  private static final Pattern RANGE =
      Pattern.compile(
          "FOR VALUES FROM \\((?:MINVALUE|'?([^']+)'?)\\) TO \\((?:MAXVALUE|'?([^']+)'?)\\)");

  /** A partition as the catalog lists it. */
  record Listed(String id, String version, String range, @Nullable String column) {
    Partition in(TableSchema table) {
      Matcher values = RANGE.matcher(range);
      return new Partition(
          id,
          version,
          column != null && values.matches()
              ? Bounds.of(table, column, values.group(1), values.group(2))
              : null);
    }
  }

  private PostgresPartitions() {}

  /** By the oids of {@code tables}, which is an array. */
  static Map<Long, List<Listed>> of(Connection connection, String tables) throws SQLException {
    return Sql.grouped(
        connection,
        TREE + BOUNDS,
        row -> row.getLong(1),
        row ->
            new Listed(
                row.getString(2),
                row.getString(3),
                requireNonNullElse(row.getString(4), ""),
                row.getString(5)),
        tables);
  }

  /** The number of the transaction or subtransaction that made it a partition. */
  public static long attachedBy(Partition partition) {
    return Long.parseLong(StringUtils.substringAfter(partition.version(), ':'));
  }

  /** How many pages these have, as of their last VACUUM or ANALYZE. */
  public static long pages(Connection connection, List<Partition> partitions) throws SQLException {
    return Long.parseLong(
        Sql.string(
            connection,
            "SELECT coalesce(sum(relpages), 0) FROM pg_class WHERE oid = ANY (?::oid[])",
            oids(partitions)));
  }

  private static String oids(List<Partition> partitions) {
    return PostgresCatalog.array(partitions.stream().map(each -> Long.parseLong(each.id())));
  }

  /** Whether the table has a partition now. */
  public static boolean has(Connection connection, TableSchema table, String id)
      throws SQLException {
    return Sql.exists(
        connection,
        TREE + "SELECT 1 FROM part WHERE id = ?::oid",
        "{" + table.objectId() + "}",
        id);
  }

  /**
   * The ids of those that were made by CREATE TABLE ... PARTITION OF, and never detached, truncated
   * or rewritten since. The WAL has all their rows.
   */
  public static Set<String> untouched(Connection connection, List<Partition> among)
      throws SQLException {
    return Set.copyOf(Sql.strings(connection, UNTOUCHED, oids(among)));
  }
}
