package dev.sievesync.job.plan;

import dev.sievesync.job.ledger.LedgerEntry;
import dev.sievesync.job.ledger.Phase;
import dev.sievesync.udf.problem.Problems;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Refuses to resume a job whose plan is no longer the one that wrote the destination's rows. */
record Continuity(List<Flow> flows, Map<String, LedgerEntry> ledger) {
  private static final String REMEDY =
      " A job cannot be edited once it has started: undo the change, or run `sievesync drop` and"
          + " then run the job with `existing: replace`.";

  void check(Problems problems) {
    if (ledger.values().stream().allMatch(entry -> entry.phase() == Phase.PREPARING)) {
      return;
    }
    Map<String, String> before = new TreeMap<>();
    ledger.values().forEach(entry -> before.putAll(entry.fingerprint()));
    for (Flow flow : flows) {
      flow.fingerprint()
          .forEach(
              (route, digest) -> {
                String old = before.remove(route);
                if (old == null) {
                  problems.add(
                      route + ": the job did not have this table when it started." + REMEDY);
                } else if (!old.equals(digest)) {
                  problems.add(
                      route
                          + ": its filter, columns or key, the source table or the job's mode"
                          + " changed since the job started."
                          + REMEDY);
                }
              });
    }
    before
        .keySet()
        .forEach(route -> problems.add(route + ": the job no longer has this table." + REMEDY));
  }
}
