package dev.sievesync.job.relational.lifecycle;

import dev.sievesync.job.engine.source.LogPosition;
import dev.sievesync.job.relational.ledger.LedgerEntry;
import dev.sievesync.job.relational.ledger.Phase;
import dev.sievesync.job.relational.ledger.RouteRecord;
import dev.sievesync.job.relational.ledger.RouteRecord.Sweep;
import dev.sievesync.job.relational.plan.Flow;
import dev.sievesync.job.relational.plan.History;
import dev.sievesync.job.relational.plan.Target;
import dev.sievesync.udf.objects.Route;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/** Decides which of a flow's routes a new generation copies, and from where their changes count. */
record NextGeneration(History history, Flow flow) {
  /** {@code position} is one such that the copy will see all changes before it. */
  LedgerEntry entry(String incarnation, LogPosition position) {
    Optional<LedgerEntry> old = history.started(flow);
    int generation = old.map(LedgerEntry::generation).orElse(0) + 1;
    Map<String, RouteRecord> routes = new TreeMap<>();
    old.ifPresent(entry -> entry.routes().forEach((id, route) -> routes.put(id, route.retire())));
    for (Route route : flow.routes()) {
      // The routes into a table without a key are copied together.
      boolean kept =
          route.isKeyless()
              ? flow.routesInto(route.target()).stream().allMatch(this::isUpToDate)
              : isUpToDate(route);
      routes.put(
          route.id(),
          kept
              ? history.of(route).orElseThrow()
              : new RouteRecord(
                  flow.outline(route),
                  generation,
                  copies(),
                  sweep(route),
                  history.since(flow, route).orElse(position),
                  route.source().traces(),
                  "",
                  false));
    }
    return new LedgerEntry(
        flow.name(),
        incarnation,
        generation,
        Phase.COPYING,
        flow.mode(),
        old.map(LedgerEntry::start).orElse(position),
        routes);
  }

  private boolean isUpToDate(Route route) {
    return history.of(route).isPresent()
        && history.change(flow, route).isEmpty()
        && !history.isCopying(route);
  }

  /** Even an incremental job copies a table that joins it, whose first rows no log was kept for. */
  private boolean copies() {
    return flow.mode().copies() || !history.sources().isEmpty();
  }

  private Sweep sweep(Route route) {
    if (route.isKeyless()
        || history.into(route.target()).isEmpty()
        || (!flow.mode().copies() && history.of(route).isEmpty())) {
      return Sweep.NONE;
    }
    Target target = flow.target(route);
    boolean unowned =
        !history.keepsOwners(target)
            || history
                .of(route)
                .filter(old -> history.isCopying(route) && old.sweep() == Sweep.OWN_AND_UNOWNED)
                .isPresent();
    return unowned && target.owners() != null && !target.isShared()
        ? Sweep.OWN_AND_UNOWNED
        : Sweep.OWN;
  }
}
