package dev.sievesync.job.relational.ledger;

import static java.util.Objects.requireNonNull;

import dev.sievesync.job.config.Mode;
import dev.sievesync.job.engine.source.LogPosition;
import dev.sievesync.udf.objects.Route;
import java.io.Serializable;
import java.util.Map;

/**
 * What the destination has recorded about one flow.
 *
 * @param incarnation drawn when the job starts afresh, so that the state and the writers of an
 *     earlier job of the same name are never taken for its own
 * @param generation 1 for the first copy, and one more each time that the plan is revised
 * @param start where the log is read from when there is no saved state
 * @param routes by route id
 */
public record LedgerEntry(
    String flow,
    String incarnation,
    int generation,
    Phase phase,
    Mode mode,
    LogPosition start,
    Map<String, RouteRecord> routes)
    implements Serializable {

  public RouteRecord of(Route route) {
    return requireNonNull(routes.get(route.id()));
  }

  /** Whether this generation's copy has the route. */
  public boolean copies(RouteRecord route) {
    return route.generation() == generation && route.copied() && !route.retired();
  }

  /** Whether the route's copy, or what follows it, is not over. */
  public boolean isUnfinished(RouteRecord route) {
    return (phase == Phase.COPYING || phase == Phase.INDEXING) && copies(route);
  }

  /** Whether the route's copy is not over. */
  public boolean isCopying(RouteRecord route) {
    return phase == Phase.COPYING && copies(route);
  }
}
