package dev.sievesync.job.relational.ledger;

import static java.util.stream.Collectors.joining;

import dev.sievesync.job.engine.destination.DestinationDatabase;
import dev.sievesync.job.engine.destination.TableDesigner;
import dev.sievesync.job.engine.jdbc.Sql;
import dev.sievesync.udf.row.Column;
import dev.sievesync.udf.row.ColumnType;
import dev.sievesync.udf.row.Kind;
import dev.sievesync.udf.row.TableName;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** The columns of the tables that every job keeps at its destination. */
public record LedgerTables(DestinationDatabase database, Connection connection, String job) {
  static final List<Column> SNAPSHOTS = List.of(name("flow"), name("target"), text("seen"));
  static final List<String> SNAPSHOTS_KEY = List.of("flow", "target");
  static final List<Column> REPORTS = List.of(name("flow"), name("reporter"), text("report"));
  static final List<String> REPORTS_KEY = List.of("flow", "reporter");

  static final List<Column> FLOWS =
      List.of(
          name("flow"),
          number("format"),
          name("incarnation"),
          number("generation"),
          name("phase"),
          name("mode"),
          text("start_position"),
          text("routes"));
  static final List<String> FLOWS_KEY = List.of("flow");
  static final List<Column> ROUTES =
      List.of(
          name("flow"),
          name("route"),
          name("copy_id"),
          number("generation"),
          name("phase"),
          text("stale"),
          number("behind_since"),
          number("rows_copied"),
          number("truncated"),
          text("details"));
  static final List<String> ROUTES_KEY = List.of("flow", "route");
  static final List<Column> RANGES =
      List.of(
          name("flow"),
          name("copy_id"),
          name("cut"),
          number("range_number"),
          number("range_count"),
          number("rows_copied"),
          number("done"));
  static final List<String> RANGES_KEY = List.of("flow", "copy_id", "cut", "range_number");
  static final List<Column> PARKED =
      List.of(
          name("flow"),
          name("copy_id"),
          number("last_change"),
          number("lane"),
          number("piece"),
          number("chunk_bytes"),
          new Column("changes", ColumnType.of(Kind.BINARY, "blob", ""), false));
  static final List<String> PARKED_KEY = List.of("flow", "copy_id", "last_change", "lane", "piece");
  static final List<Column> WITNESSES =
      List.of(
          name("flow"),
          name("copy_id"),
          number("witness"),
          number("read_back"),
          new Column("row_key", ColumnType.of(Kind.BINARY, "blob", ""), false));
  static final List<String> WITNESSES_KEY = List.of("flow", "copy_id", "witness");
  static final List<Column> RECEIPTS = List.of(name("flow"), number("lane"), number("generation"));
  static final List<String> RECEIPTS_KEY = List.of("flow", "lane");
  static final List<Column> LEASE = List.of(name("holder"), number("expiry"));
  static final List<String> LEASE_KEY = List.of("holder");

  static final List<Column> KNOWN = List.of(name("name"), number("format"), text("known"));
  static final List<String> KNOWN_KEY = List.of("name");

  static final List<Column> LINKS = List.of(name("flow"), number("format"), text("links"));
  static final List<String> LINKS_KEY = List.of("flow");

  /** Creates what is missing. */
  public void create(TableDesigner designer) throws SQLException {
    createNamespace(designer);
    createTable(
        designer,
        Bookkeeping.table(job, "lanes"),
        List.of("flow", "lane"),
        List.of(
            name("flow"),
            number("lane"),
            name("incarnation"),
            number("generation"),
            number("applied"),
            number("ahead")));
    createTable(designer, Bookkeeping.table(job, "snapshots"), SNAPSHOTS_KEY, SNAPSHOTS);
    createTable(designer, Bookkeeping.table(job, "reports"), REPORTS_KEY, REPORTS);
    createTable(designer, Bookkeeping.table(job, "routes"), ROUTES_KEY, ROUTES);
    createTable(designer, Bookkeeping.table(job, "ranges"), RANGES_KEY, RANGES);
    createTable(designer, Bookkeeping.table(job, "parked"), PARKED_KEY, PARKED);
    createTable(designer, Bookkeeping.table(job, "witnesses"), WITNESSES_KEY, WITNESSES);
    createTable(designer, Bookkeeping.table(job, "receipts"), RECEIPTS_KEY, RECEIPTS);
    createTable(designer, Bookkeeping.flowsTable(job), FLOWS_KEY, FLOWS);
  }

  /** A list for IN. Digests are hexadecimal, and there may be more than a statement can bind. */
  static String digests(Stream<String> digests) {
    return digests.collect(joining("', '", "'", "'"));
  }

  static String numbers(Set<? extends Number> values) {
    return values.stream().map(Object::toString).collect(joining(", "));
  }

  /** Deletes what a table has of the routes' present copies. */
  static void discard(
      Connection connection, String table, LedgerEntry entry, Collection<String> routes)
      throws SQLException {
    if (!routes.isEmpty()) {
      Sql.update(
          connection,
          "DELETE FROM %s WHERE flow = ? AND copy_id IN (%s)"
              .formatted(table, digests(routes.stream().map(entry::copyId))),
          entry.flow());
    }
  }

  void createKnown(TableDesigner designer) throws SQLException {
    createTable(designer, Bookkeeping.knownTable(job), KNOWN_KEY, KNOWN);
  }

  void createLinks(TableDesigner designer) throws SQLException {
    createTable(designer, Bookkeeping.linksTable(job), LINKS_KEY, LINKS);
  }

  void createLease(TableDesigner designer) throws SQLException {
    createNamespace(designer);
    createTable(designer, Bookkeeping.leaseTable(job), LEASE_KEY, LEASE);
  }

  private void createNamespace(TableDesigner designer) throws SQLException {
    String namespace = Bookkeeping.flowsTable(job).namespace();
    if (!designer.namespaceExists(namespace)) {
      Sql.execute(connection, designer.createNamespace(namespace));
    }
  }

  private void createTable(
      TableDesigner designer, TableName table, List<String> key, List<Column> columns)
      throws SQLException {
    Sql.execute(
        connection,
        database.createTable(designer, table, designer.columnsFor(null, columns, key), key));
  }

  private static Column name(String column) {
    return new Column(column, ColumnType.of(Kind.TEXT, "varchar", "").sized(64, 0), false);
  }

  private static Column text(String column) {
    return new Column(column, ColumnType.of(Kind.TEXT, "text", ""), false);
  }

  private static Column number(String column) {
    return new Column(column, ColumnType.of(Kind.INTEGER, "bigint", "").sized(64, 0), false);
  }
}
