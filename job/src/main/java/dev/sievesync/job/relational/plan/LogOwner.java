package dev.sievesync.job.relational.plan;

import dev.sievesync.job.engine.destination.DestinationDatabase;
import dev.sievesync.job.engine.source.SourceDatabase;
import dev.sievesync.job.relational.ledger.LedgerEntry;
import dev.sievesync.job.support.Digest;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Optional;

/**
 * Tells whose a log at the source is. Its name is made of the job's and the catalogs' names, so a
 * job of the same name with another destination server arrives at the same one. The owner labels it
 * with its incarnation and its destination.
 */
public record LogOwner(String log, SourceDatabase source, DestinationDatabase destination) {
  private static final String START = "Kept for the sievesync job ";
  private static final String INTO = " into ";

  public static LogOwner of(Flow flow) {
    return new LogOwner(flow.name(), flow.source(), flow.destination());
  }

  public void label(Connection toSource, Connection toDestination, String incarnation)
      throws SQLException {
    if (source.logLabel(toSource, log).isPresent()) {
      source.labelLog(toSource, log, START + incarnation + destinationPart(toDestination));
    }
  }

  public void unlabel() throws SQLException {
    try (Connection connection = source.connect()) {
      source.labelLog(connection, log, "");
    }
  }

  public boolean isAnothers(Connection toSource, History history) throws SQLException {
    return isAnothers(
        toSource, Optional.ofNullable(history.entries().get(log)).map(LedgerEntry::incarnation));
  }

  /**
   * Whether the source keeps the log, and nothing shows that it does so for this job. Where it has
   * no label, as when another user owns the publication, the destination's record of it has to do.
   *
   * @param incarnation absent if the destination has no record of the log
   */
  public boolean isAnothers(Connection toSource, Optional<String> incarnation) throws SQLException {
    Optional<String> label = source.logLabel(toSource, log);
    if (label.isEmpty()) {
      return false;
    }
    if (!label.get().startsWith(START)) {
      return incarnation.isEmpty();
    }
    // The incarnation stays the same when the destination fails over. If the ledger is lost, only
    // the server's identity is left to go by.
    if (incarnation.isPresent()) {
      return !label.get().startsWith(START + incarnation.get() + INTO);
    }
    Optional<Connection> existing = destination.connectIfExists();
    try (Connection toDestination =
        existing.isPresent() ? existing.get() : destination.connectToServer()) {
      return !label.get().endsWith(destinationPart(toDestination));
    }
  }

  private String destinationPart(Connection toDestination) throws SQLException {
    return INTO + Digest.of(destination.catalog(toDestination).lastingIdentity());
  }

  public String refusal() {
    return "source: the replication slot %s serves another job of this name, which has another destination. Give this job another name, or run `sievesync drop` with that job's file. If its destination is gone for good, run: %s"
        .formatted(log, source.dropLogStatement(log));
  }
}
