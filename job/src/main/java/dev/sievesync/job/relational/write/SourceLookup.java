package dev.sievesync.job.relational.write;

import static java.util.stream.Collectors.joining;

import dev.sievesync.job.engine.jdbc.Failures;
import dev.sievesync.job.engine.jdbc.Matching;
import dev.sievesync.job.engine.jdbc.Sql;
import dev.sievesync.job.engine.source.FilteredQuery;
import dev.sievesync.job.engine.source.SourceDatabase;
import dev.sievesync.job.relational.plan.Target;
import dev.sievesync.udf.objects.Route;
import dev.sievesync.udf.row.Column;
import dev.sievesync.udf.row.Row;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import org.apache.flink.util.IOUtils;

/** Asks the source what it holds now, where the log alone cannot say who has a key. */
final class SourceLookup implements AutoCloseable {

  private final Map<String, Connection> connections = new HashMap<>();

  /** Whether the claim's source row exists, passes its filter and has that destination key. */
  boolean holds(Target.Feed feed, Claim claim) throws SQLException {
    Route route = feed.route();
    List<Integer> by = route.sourceKey().isEmpty() ? route.key() : route.sourceKey();
    return select(feed, route.layout(), by, List.of(claim.asRow(route)), "").stream()
        .map(Claim.maker(route))
        .anyMatch(claim::equals);
  }

  /** The source's rows that pass the filter and have the destination keys of {@code rows}. */
  List<Row> withKeys(Target.Feed feed, List<Row> rows) throws SQLException {
    List<Row> found = new ArrayList<>();
    for (List<Row> keys : TableWriter.slices(rows, Matching.MOST_ROWS)) {
      found.addAll(select(feed, feed.route().layout(), feed.route().key(), keys, ""));
    }
    return found;
  }

  /** A destination key that two of the source's rows have; for many keys, one scan is cheaper. */
  Optional<Row> repeatedKey(Target.Feed feed, List<Row> rows) throws SQLException {
    Route route = feed.route();
    String grouping =
        IntStream.rangeClosed(1, route.key().size())
                .mapToObj(Integer::toString)
                .collect(joining(", ", " GROUP BY ", ""))
            + " HAVING count(*) > 1 LIMIT 1";
    return select(
            feed,
            route.keyColumns(),
            route.key(),
            rows.size() > Matching.MOST_ROWS ? List.of() : rows,
            grouping)
        .stream()
        .findFirst();
  }

  /**
   * Selects the rows that equal one of {@code like} in the places {@code by}, or all if none is
   * given.
   */
  private List<Row> select(
      Target.Feed feed, List<Column> columns, List<Integer> by, List<Row> like, String tail)
      throws SQLException {
    // With no key to go by, the query may scan the table.
    Connection connection =
        feed.route().sourceKey().isEmpty() ? Sql.untimed(connect(feed)) : connect(feed);
    return select(
        feed.source(),
        connection,
        feed.route(),
        columns,
        Matching.of(feed.source(), feed.route().layout(), by, like),
        tail);
  }

  static List<Row> select(
      SourceDatabase source,
      Connection connection,
      Route route,
      List<Column> columns,
      Matching matching,
      String tail)
      throws SQLException {
    List<String> conditions = matching.rows().isEmpty() ? List.of() : List.of(matching.sql());
    try (PreparedStatement statement =
        connection.prepareStatement(source.select(connection, route, columns, conditions) + tail)) {
      matching.bind(statement);
      List<Row> found = new ArrayList<>();
      try (ResultSet result = statement.executeQuery()) {
        while (result.next()) {
          found.add(source.rowSelect().readRow(result, columns));
        }
      }
      return found;
    } catch (SQLException e) {
      throw Failures.about(
          route.source().name() + " at the source",
          new FilteredQuery(source, route, conditions, matching::bind).withoutValues(e));
    }
  }

  private Connection connect(Target.Feed feed) throws SQLException {
    String catalog = feed.route().source().name().catalog();
    Connection connection = connections.get(catalog);
    if (connection == null) {
      connection = feed.source().connect();
      connections.put(catalog, connection);
    }
    return connection;
  }

  @Override
  public void close() {
    IOUtils.closeAllQuietly(connections.values());
    connections.clear();
  }
}
