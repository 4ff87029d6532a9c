package dev.sievesync.job.plan;

import dev.sievesync.job.config.JobSpec;
import dev.sievesync.job.ledger.LedgerEntry;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;

/**
 * What a job will do, checked against both servers.
 *
 * @param ledger by flow name, what the destination had recorded when the plan was made
 */
public record Plan(
    JobSpec job,
    String sourceVersion,
    String destinationVersion,
    List<Flow> flows,
    Map<String, LedgerEntry> ledger,
    List<String> notes) {

  /** The flows that share a destination catalog, and so a ledger and perhaps tables. */
  public Collection<List<Flow>> flowsByDestination() {
    return flows.stream()
        .collect(
            Collectors.groupingBy(
                flow -> flow.routes().get(0).target().catalog(), TreeMap::new, Collectors.toList()))
        .values();
  }
}
