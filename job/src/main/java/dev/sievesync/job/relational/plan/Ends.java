package dev.sievesync.job.relational.plan;

/** The source's and the destination's catalog that one flow joins. */
public record Ends(String source, String destination) {
  public String flow(String job) {
    return Flow.nameOf(job, source, destination);
  }
}
