package dev.sievesync.job.relational.ledger;

import com.fasterxml.jackson.core.type.TypeReference;
import dev.sievesync.job.engine.source.LogPosition;
import dev.sievesync.job.support.Json;
import dev.sievesync.udf.function.MetricNames;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Reads the ledger of release 0.1.0, where a flow's row had one phase and all of its routes. */
final class Format1 {
  private record Route(
      RouteRecord.Outline outline,
      int generation,
      boolean copied,
      RouteRecord.Sweep sweep,
      LogPosition since,
      List<String> traces,
      String stale,
      boolean retired) {}

  private Format1() {}

  /** {@code figures} are the flow's reports, which had the counts of copied rows. */
  static Map<String, RouteRecord> routes(
      String json, int generation, String flowPhase, Map<String, Map<String, Long>> figures) {
    Map<String, RouteRecord> routes = new TreeMap<>();
    Json.read(json, new TypeReference<Map<String, Route>>() {})
        .forEach(
            (id, route) ->
                routes.put(
                    id,
                    new RouteRecord(
                        route.outline(),
                        route.copied(),
                        route.sweep(),
                        route.since(),
                        route.traces(),
                        Lineage.NONE,
                        new RouteState(
                            route.generation(),
                            phase(route, generation, flowPhase),
                            route.stale(),
                            0,
                            figures.getOrDefault(id, Map.of()).getOrDefault(MetricNames.COPIED, 0L),
                            0))));
    return routes;
  }

  /** The flow's phase was that of the routes which its last generation copied. */
  private static Phase phase(Route route, int generation, String flowPhase) {
    if (route.retired()) {
      return Phase.RETIRED;
    }
    Phase phase = Phase.valueOf(flowPhase);
    if (route.generation() != generation && phase.isUnfinished()) {
      return route.since().equals(LogPosition.NONE) ? Phase.DONE : Phase.FOLLOWING;
    }
    return phase == Phase.COPYING && !route.copied() ? Phase.INDEXING : phase;
  }
}
