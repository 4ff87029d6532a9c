package dev.sievesync.job.relational.plan;

import dev.sievesync.job.relational.ledger.LedgerEntry;
import dev.sievesync.job.relational.ledger.Phase;
import dev.sievesync.job.relational.ledger.RouteRecord;
import java.io.Serializable;

/**
 * What a flow's operators work from. It reaches them in the stream, ahead of the changes that were
 * read under it, so the job takes a new plan without being restarted.
 *
 * @param flows how many the job has, this one included. They share its checkpoints and its heap.
 * @param serial rises with each assignment that the job's supervisor makes
 */
public record Assignment(Flow flow, LedgerEntry entry, int flows, long serial)
    implements Serializable {

  /** Whether it has this very copy of a route, and not an earlier or a later one. */
  public boolean has(String route, int generation) {
    RouteRecord record = entry.routes().get(route);
    return record != null
        && record.generation() == generation
        && record.phase() != Phase.WAITING
        && !record.retired();
  }
}
