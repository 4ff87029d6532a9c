package dev.sievesync.job.relational.ledger;

import com.fasterxml.jackson.core.type.TypeReference;
import dev.sievesync.job.engine.destination.DestinationDatabase;
import dev.sievesync.job.engine.jdbc.Sql;
import dev.sievesync.job.support.Json;
import dev.sievesync.udf.row.Row;
import dev.sievesync.udf.row.TableName;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;

/**
 * The figures that a flow's operators leave at the destination, where {@code status} finds them
 * wherever the job runs. Nothing else depends on them.
 */
public final class Reports {
  /** The key of figures that are about no one route. */
  public static final String WHOLE_FLOW = "";

  /**
   * One operator's figures.
   *
   * @param millis when they were taken
   * @param figures by route id, then by name
   */
  public record Report(String reporter, long millis, Map<String, Map<String, Long>> figures) {}

  private final DestinationDatabase database;
  private final Connection connection;
  private final TableName name;
  private final String table;

  Reports(DestinationDatabase database, Connection connection, TableName name) {
    this.database = database;
    this.connection = connection;
    this.name = name;
    this.table = database.qualify(name);
  }

  public void write(String flow, Report report) throws SQLException {
    String json = Json.write(report);
    if (Sql.update(
            connection,
            "UPDATE " + table + " SET report = ? WHERE flow = ? AND reporter = ?",
            json,
            flow,
            report.reporter())
        == 0) {
      database
          .rows(connection)
          .insertIfAbsent(
              name,
              LedgerTables.REPORTS,
              LedgerTables.REPORTS_KEY,
              List.of(Row.ofText(flow, report.reporter(), json)));
    }
  }

  public List<Report> read(String flow) throws SQLException {
    return Sql.list(
        connection,
        "SELECT report FROM " + table + " WHERE flow = ?",
        row -> Json.read(row.getString(1), new TypeReference<Report>() {}),
        flow);
  }

  /**
   * The sums of a flow's reports. A filter's name ends in the parallelism, and those of an earlier
   * one have handed their counts on.
   */
  public Map<String, Map<String, Long>> figures(String flow) throws SQLException {
    List<Report> reports = read(flow);
    Predicate<Report> isFilter =
        report -> report.reporter().startsWith(Reporter.Kind.FILTER.name());
    String parallelism =
        reports.stream()
            .filter(isFilter)
            .max(Comparator.comparingLong(Report::millis))
            .map(report -> report.reporter().replaceFirst(".*/", "/"))
            .orElse("");
    return Reporter.sum(
        reports.stream()
            .filter(report -> !isFilter.test(report) || report.reporter().endsWith(parallelism))
            .map(Report::figures)
            .toList());
  }
}
