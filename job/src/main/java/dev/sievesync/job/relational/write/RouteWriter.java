package dev.sievesync.job.relational.write;

import dev.sievesync.job.engine.jdbc.Failures;
import dev.sievesync.job.engine.jdbc.Sql;
import dev.sievesync.job.relational.plan.Flow;
import dev.sievesync.job.relational.plan.Target;
import dev.sievesync.udf.objects.Route;
import dev.sievesync.udf.problem.CannotContinueException;
import dev.sievesync.udf.row.Row;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Writes one route's rows, and names the row when the destination cannot hold it. */
public final class RouteWriter {
  private static final String CHANGE_COLUMN = "Change the destination's column and run again";

  private final Flow flow;

  private final Route route;

  private final Connection connection;
  private final TableWriter table;
  private final @Nullable Owners owners;
  private final @Nullable SharedRows shared;
  private final @Nullable UniqueConflicts conflicts;

  private final UnfitValues unfit;

  RouteWriter(Flow flow, Target.Feed feed, Connection connection, SourceLookup lookup) {
    this.flow = flow;
    this.route = feed.route();
    this.connection = connection;
    this.table =
        new TableWriter(
            flow.destination(), connection, route.target(), route.written(), route.key());
    Target target = flow.target(route);
    this.owners = target.owners() == null ? null : new Owners(flow, feed, connection, lookup);
    this.shared =
        SharedRows.isNeeded(target) ? new SharedRows(flow, feed, connection, table, lookup) : null;
    this.conflicts =
        target.constraints().exclusions().isEmpty()
            ? null
            : new UniqueConflicts(flow, feed, connection, lookup);
    this.unfit = new UnfitValues(flow, route, flow.destination().valueLimits(), flow.unfitValues());
  }

  /** Returns false if any row is there already or is refused; the caller must then roll back. */
  public boolean bulkLoad(List<Row> given) throws SQLException {
    List<Row> rows = unfit.fit(given);
    requireKeys(rows);
    return (owners == null || owners.bulkLoad(rows)) && table.bulkLoad(rows);
  }

  public void delete(List<Row> rows) throws SQLException {
    // No row with a NULL key can have been written.
    List<Row> keyed = unfit.withFitKeys(rows.stream().filter(this::hasKey).toList());
    try {
      if (owners == null) {
        table.delete(unclaimed(keyed));
      } else {
        // A job with no copy takes a row that it has not claimed for its own.
        owners.delete(flow.mode().copies() ? keyed : unclaimed(keyed), table);
      }
    } catch (SQLException e) {
      throw Failures.about(route.target() + ": a delete failed", e);
    }
    List<Row> survivors = owners == null ? List.of() : owners.survivors(keyed);
    if (!survivors.isEmpty()) {
      upsert(survivors);
    }
  }

  private List<Row> unclaimed(List<Row> rows) throws SQLException {
    return shared == null ? rows : shared.unclaimed(rows);
  }

  /** With no key, it inserts. */
  public void upsert(List<Row> given) throws SQLException {
    List<Row> fit = unfit.fit(given);
    requireKeys(fit);
    List<Row> rows = shared == null ? fit : shared.takeOver(fit);
    try {
      writeAll(rows);
    } catch (SQLException e) {
      throw Failures.isAboutData(e)
          ? blame(rows, e)
          : Failures.about(route.target() + ": a write failed", e);
    }
  }

  /** The rows as the destination is to hold them. */
  List<Row> storable(List<Row> rows) {
    return unfit.fit(rows);
  }

  private void writeAll(List<Row> rows) throws SQLException {
    if (conflicts == null) {
      write(rows);
    } else {
      conflicts.write(this, rows);
    }
  }

  /** Keeps the server from taking the open transaction for abandoned. */
  void keepAlive() throws SQLException {
    Sql.execute(connection, "SELECT 1");
  }

  /** Takes rows out of the table and leaves their claims, for a moment. */
  void lift(List<Row> rows) throws SQLException {
    table.delete(rows);
  }

  /** Deletes the row with this key, whichever source row it came from. Others' rows stay. */
  void evict(Row row) throws SQLException {
    Target target = flow.target(route);
    if (owners == null
        ? !unclaimed(List.of(row)).isEmpty()
        : (!target.isShared() && target.others().isEmpty()) || owners.hasOwner(row)) {
      table.delete(List.of(row));
      if (owners != null) {
        owners.forget(row);
      }
    }
  }

  /** Writes with no remedy for what the destination refuses. */
  void write(List<Row> rows) throws SQLException {
    if (owners == null) {
      table.upsert(rows);
    } else {
      owners.write(rows, table);
    }
  }

  /** Halves the rows until one is left that fails alone. Nothing of it is committed. */
  private SQLException blame(List<Row> rows, SQLException batchFailure) throws SQLException {
    List<Row> suspects = rows;
    SQLException failure = batchFailure;
    while (suspects.size() > 1) {
      connection.rollback();
      List<Row> half = suspects.subList(0, suspects.size() / 2);
      try {
        writeAll(half);
        suspects = suspects.subList(half.size(), suspects.size());
      } catch (SQLException e) {
        suspects = half;
      }
    }
    connection.rollback();
    try {
      writeAll(suspects);
    } catch (SQLException e) {
      if (Failures.isAboutData(e)) {
        Refusals.excuse(flow, route, connection);
        throw refused(
            suspects.get(0),
            Failures.serverMessage(e),
            flow.destination().valueLimits().remedy(e).orElse(CHANGE_COLUMN));
      }
      failure = e;
    }
    return Failures.about(route.target() + ": a write failed", failure);
  }

  private void requireKeys(List<Row> rows) {
    for (Row row : rows) {
      if (!hasKey(row)) {
        throw refused(row, "its PrimaryKey is NULL", CHANGE_COLUMN);
      }
    }
  }

  private boolean hasKey(Row row) {
    for (int place : route.key()) {
      if (row.isNull(place)) {
        return false;
      }
    }
    return true;
  }

  private CannotContinueException refused(Row row, String cause, String remedy) {
    return new CannotContinueException(
        "%s: the destination cannot hold the row with %s: %s. %s; or leave the row or column out, run `sievesync drop`, and run the job with `existing: replace`."
            .formatted(route.id(), route.describe(row), cause, remedy));
  }
}
