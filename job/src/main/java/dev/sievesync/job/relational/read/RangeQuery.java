package dev.sievesync.job.relational.read;

import dev.sievesync.job.engine.jdbc.Failures;
import dev.sievesync.job.engine.source.FilteredQuery;
import dev.sievesync.job.engine.source.SourceDatabase;
import dev.sievesync.udf.objects.Route;
import dev.sievesync.udf.problem.CannotContinueException;
import dev.sievesync.udf.row.Column;
import dev.sievesync.udf.row.TableSchema;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Asks for a route's rows from one value of its range column to just before another. */
public final class RangeQuery {
  private final SourceDatabase source;
  private final Route route;
  private final byte @Nullable [] from;
  private final byte @Nullable [] to;

  /** A null bound leaves that side open. */
  public RangeQuery(
      SourceDatabase source, Route route, byte @Nullable [] from, byte @Nullable [] to) {
    this.source = source;
    this.route = route;
    this.from = from;
    this.to = to;
  }

  public Route route() {
    return route;
  }

  public RangeQuery before(byte[] cut) {
    return new RangeQuery(source, route, from, cut);
  }

  public RangeQuery startingAt(byte[] cut) {
    return new RangeQuery(source, route, cut, to);
  }

  /** A value past the lower bound with about so many rows before it, if the range has one. */
  public Optional<byte[]> cutAfter(Connection open, int rows) throws SQLException {
    Optional<Column> key = RangePlanner.rangeColumn(route);
    if (key.isEmpty()) {
      return Optional.empty();
    }
    String tail =
        " ORDER BY %s.%s LIMIT 1 OFFSET %d"
            .formatted(source.qualify(route.source().name()), source.quote(key.get().name()), rows);
    try (PreparedStatement query = prepare(open, List.of(key.get()), " > ?", tail);
        ResultSet row = query.executeQuery()) {
      return row.next()
          ? Optional.ofNullable(source.rowSelect().read(row, 1, key.get().type()))
          : Optional.empty();
    } catch (SQLException e) {
      throw explain(e);
    }
  }

  public PreparedStatement prepare(Connection open, List<Column> columns) throws SQLException {
    return prepare(open, columns, " >= ?", "");
  }

  private PreparedStatement prepare(
      Connection open, List<Column> columns, String lowerTest, String tail) throws SQLException {
    PreparedStatement statement =
        source
            .rowSelect()
            .prepareStreaming(
                open, source.select(open, route, columns, conditions(lowerTest)) + tail);
    bind(statement);
    return statement;
  }

  /** What to throw for a failure of one of this range's queries. */
  public SQLException explain(SQLException failure) throws SQLException {
    Optional<String> unreadable = source.findUnreadableRow(route, failure);
    if (unreadable.isPresent()) {
      throw new CannotContinueException(
          unreadable.get() + ". Mend the row, or leave it or the column out, and run again.");
    }
    return explain(
        source,
        route,
        new FilteredQuery(source, route, conditions(" >= ?"), this::bind).withoutValues(failure));
  }

  /** A query that fails as its table was altered calls for a new plan. */
  static SQLException explain(SourceDatabase source, Route route, SQLException failure)
      throws SQLException {
    TableSchema planned = route.source();
    if (!Failures.mayPass(failure)) {
      source.requireUnaltered(planned);
    }
    return Failures.about(planned.name() + ": the copy failed", failure);
  }

  private List<String> conditions(String lowerTest) {
    List<String> where = new ArrayList<>();
    if (from != null) {
      where.add(source.quote(rangeColumn().name()) + lowerTest);
    }
    if (to != null) {
      where.add(source.quote(rangeColumn().name()) + " < ?");
    }
    return where;
  }

  private void bind(PreparedStatement statement) throws SQLException {
    if (from != null) {
      source.bind(statement, 1, rangeColumn().type().kind(), from);
    }
    if (to != null) {
      source.bind(statement, from == null ? 1 : 2, rangeColumn().type().kind(), to);
    }
  }

  private Column rangeColumn() {
    return RangePlanner.rangeColumn(route).orElseThrow();
  }
}
