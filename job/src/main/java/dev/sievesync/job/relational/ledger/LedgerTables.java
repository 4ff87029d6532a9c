package dev.sievesync.job.relational.ledger;

import dev.sievesync.job.engine.destination.DestinationDatabase;
import dev.sievesync.job.engine.destination.TableDesigner;
import dev.sievesync.job.engine.jdbc.Sql;
import dev.sievesync.udf.row.Column;
import dev.sievesync.udf.row.ColumnType;
import dev.sievesync.udf.row.Kind;
import dev.sievesync.udf.row.TableName;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;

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
    createTable(designer, Bookkeeping.flowsTable(job), FLOWS_KEY, FLOWS);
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
