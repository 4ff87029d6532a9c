package dev.sievesync.job.relational.ledger;

import static java.util.Objects.requireNonNull;

import dev.sievesync.job.config.Mode;
import dev.sievesync.job.engine.source.LogPosition;
import dev.sievesync.job.support.Digest;
import dev.sievesync.udf.objects.Route;
import java.io.Serializable;
import java.util.Map;
import java.util.TreeMap;

/**
 * What the destination had recorded about one flow when it was read. The routes' states move on, so
 * the running job asks {@link RouteStates} for those.
 *
 * @param incarnation drawn when the job starts afresh, so that the state and the writers of an
 *     earlier job of the same name are never taken for its own
 * @param generation 0 until the flow is set up, and higher each time that its routes are revised
 * @param start where the log is read from when there is no saved state
 * @param routes by route id
 */
public record LedgerEntry(
    String flow,
    String incarnation,
    int generation,
    Mode mode,
    LogPosition start,
    Map<String, RouteRecord> routes)
    implements Serializable {

  public RouteRecord of(Route route) {
    return of(route.id());
  }

  public RouteRecord of(String route) {
    return requireNonNull(routes.get(route));
  }

  /** Until then, tables and the source's log are being set up, and no row has been written. */
  public boolean hasStarted() {
    return generation > 0;
  }

  /** Whether every route has finished its copy, and none is due for another. */
  public boolean isSteady() {
    return hasStarted()
        && routes.values().stream()
            .noneMatch(route -> route.phase().isUnfinished() || route.state().isStale());
  }

  /** Whether it only copies, and has finished that. */
  public boolean isDone() {
    return hasStarted()
        && !mode.follows()
        && routes.values().stream().noneMatch(route -> route.phase().isUnfinished());
  }

  /**
   * Names one copy of a route in the ledger's tables. A statement with this name in its condition
   * does nothing once the route has been planned again, or the job dropped.
   */
  public String copyId(String route) {
    return Digest.of(incarnation, route, of(route).generation());
  }

  /** The same generation, with other records for some routes. */
  public LedgerEntry with(Map<String, RouteRecord> records) {
    Map<String, RouteRecord> all = new TreeMap<>(routes);
    all.putAll(records);
    return new LedgerEntry(flow, incarnation, generation, mode, start, all);
  }

  /** The same generation with only this route, which is all that writing its record needs. */
  public LedgerEntry only(String route, RouteRecord record) {
    return new LedgerEntry(flow, incarnation, generation, mode, start, Map.of(route, record));
  }

  /** The next generation, with other records for its routes. */
  public LedgerEntry revised(Map<String, RouteRecord> records) {
    return new LedgerEntry(flow, incarnation, generation + 1, mode, start, records);
  }
}
