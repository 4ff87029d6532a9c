package dev.sievesync.job.relational.write;

import dev.sievesync.job.engine.destination.DestinationDatabase;
import dev.sievesync.job.engine.jdbc.Matching;
import dev.sievesync.job.engine.jdbc.RowLock;
import dev.sievesync.job.relational.ledger.Witnesses.Witness;
import dev.sievesync.job.relational.plan.Flow;
import dev.sievesync.job.relational.plan.Target;
import dev.sievesync.udf.objects.Route;
import dev.sievesync.udf.row.Column;
import dev.sievesync.udf.row.Row;
import dev.sievesync.udf.row.TableName;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;

/**
 * Looks for a route's {@link Witnesses} in its table.
 *
 * @param seconds how long a query may take; 0 for as long as the connection allows
 */
record WitnessRows(Flow flow, Route route, Connection connection, int seconds) {
  /** Whether every row that the table gains or loses is this route's. */
  boolean isAlone() {
    Target target = flow.target(route);
    return target.feeds().size() == 1 && !target.isShared() && target.others().isEmpty();
  }

  boolean hasAnyRow() throws SQLException {
    return count(flow.destination().anyRow(route.target()), Optional.empty()) > 0;
  }

  boolean hasAny(List<Witness> witnesses) throws SQLException {
    for (List<Witness> alike : bySpelling(witnesses)) {
      if (count(alike) > 0) {
        return true;
      }
    }
    return false;
  }

  /** Those that the table does not hold. */
  List<Witness> missing(List<Witness> witnesses) throws SQLException {
    List<Witness> missing = new ArrayList<>();
    for (List<Witness> alike : bySpelling(witnesses)) {
      int found = count(alike);
      for (Witness witness : found < alike.size() ? alike : List.<Witness>of()) {
        if (found == 0 || count(List.of(witness)) == 0) {
          missing.add(witness);
        }
      }
    }
    return missing;
  }

  /** Waits for a DELETE that is under way, and says whether any of the rows outlasted it. */
  boolean lockAny(List<Witness> written) throws SQLException {
    Matching keys = matching(written);
    return count(
            flow.destination().lockingSelect("1", route.target(), keys.sql(), RowLock.EXCLUSIVE),
            Optional.of(keys))
        > 0;
  }

  /** The route's row with the highest key, which a purge of old rows is the last to take. */
  Optional<Witness> find() throws SQLException {
    Target target = flow.target(route);
    TableName owners = target.owners();
    if (owners == null && !isAlone()) {
      return Optional.empty();
    }
    if (route.isKeyless()) {
      return Optional.of(Witness.found(Row.ofText()));
    }
    DestinationDatabase database = flow.destination();
    List<Column> key = owners == null ? destinationKey() : KeyColumns.of(target);
    String query =
        "SELECT %s FROM %s%s ORDER BY %s"
            .formatted(
                database.rowSelect().selectList(key),
                database.qualify(owners == null ? target.name() : owners),
                owners == null
                    ? ""
                    : " WHERE %s = '%s'"
                        .formatted(database.quote(Owners.SOURCE), Owners.sourceTag(route)),
                key.stream()
                    .map(column -> database.quote(column.name()) + " DESC")
                    .collect(Collectors.joining(", ")));
    try (Statement statement = connection.createStatement()) {
      statement.setQueryTimeout(seconds);
      try (ResultSet row = statement.executeQuery(database.limit(query, 1))) {
        return row.next()
            ? Optional.of(Witness.found(database.rowSelect().readRow(row, key)))
            : Optional.empty();
      }
    }
  }

  private static Collection<List<Witness>> bySpelling(List<Witness> witnesses) {
    return witnesses.stream().collect(Collectors.groupingBy(Witness::readBack)).values();
  }

  private int count(List<Witness> alike) throws SQLException {
    if (route.isKeyless()) {
      return hasAnyRow() ? alike.size() : 0;
    }
    Matching keys = matching(alike);
    return count(
        "SELECT 1 FROM " + flow.destination().qualify(route.target()) + " WHERE " + keys.sql(),
        Optional.of(keys));
  }

  private Matching matching(List<Witness> alike) {
    return new Matching(
        flow.destination(),
        alike.get(0).readBack()
            ? destinationKey()
            : route.key().stream().map(route.written()::get).toList(),
        alike.stream().map(Witness::key).toList());
  }

  private List<Column> destinationKey() {
    Target target = flow.target(route);
    return target.key().stream().map(target::column).toList();
  }

  private int count(String query, Optional<Matching> keys) throws SQLException {
    try (PreparedStatement statement = connection.prepareStatement(query)) {
      statement.setQueryTimeout(seconds);
      if (keys.isPresent()) {
        keys.get().bind(statement);
      }
      int count = 0;
      try (ResultSet rows = statement.executeQuery()) {
        while (rows.next()) {
          count++;
        }
      }
      return count;
    }
  }
}
