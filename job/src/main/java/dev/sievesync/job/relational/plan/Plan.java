package dev.sievesync.job.relational.plan;

import dev.sievesync.job.config.JobSpec;
import dev.sievesync.job.relational.ledger.KnownTables;
import java.util.Collection;
import java.util.List;
import java.util.TreeMap;
import java.util.stream.Collectors;

/**
 * What a job will do, checked against both servers.
 *
 * @param history what the destination had recorded when the plan was made
 * @param known what the source had then, and which of its tables are held
 */
public record Plan(
    JobSpec job,
    String sourceVersion,
    String destinationVersion,
    List<Flow> flows,
    History history,
    KnownTables known,
    List<String> notes) {

  /** The flows that share a destination catalog, and so a ledger and perhaps tables. */
  public Collection<List<Flow>> flowsByDestination() {
    return flows.stream()
        .collect(Collectors.groupingBy(Flow::destinationCatalog, TreeMap::new, Collectors.toList()))
        .values();
  }
}
