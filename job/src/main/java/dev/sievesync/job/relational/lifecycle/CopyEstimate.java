package dev.sievesync.job.relational.lifecycle;

import static java.util.Objects.requireNonNullElse;

import dev.sievesync.job.relational.ledger.CopyProgress;
import dev.sievesync.job.relational.ledger.Reporter;
import dev.sievesync.job.relational.ledger.Reports;
import dev.sievesync.job.relational.plan.Flow;
import dev.sievesync.udf.function.MetricNames;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/** Reports how long a flow's copies have left, by the pace of their ranges in this run. */
final class CopyEstimate implements AutoCloseable {
  private final long started = System.nanoTime();
  private final Map<String, Long> doneAtLastLook = new HashMap<>();
  private final Reporter reporter;
  private boolean looked;
  private long done;
  private long left;

  CopyEstimate(Flow flow) {
    reporter = flow.reporter(Reporter.Kind.COPY, "", this::figures);
  }

  /** A route whose copy has not begun counts as one range. */
  synchronized void update(List<String> routes, Map<String, CopyProgress.Total> totals) {
    left = (long) routes.size() - totals.size();
    totals.forEach(
        (route, total) -> {
          long before = requireNonNullElse(doneAtLastLook.put(route, total.rangesDone()), 0L);
          done += looked ? Math.max(0, total.rangesDone() - before) : 0;
          left += total.ranges() - total.rangesDone();
        });
    looked = true;
  }

  /** It is unknown until a range is done. */
  private synchronized Map<String, Map<String, Long>> figures() {
    return done == 0 || left == 0
        ? Map.of()
        : Map.of(
            Reports.WHOLE_FLOW,
            Map.of(
                MetricNames.COPY_SECONDS_LEFT,
                TimeUnit.NANOSECONDS.toSeconds((System.nanoTime() - started) / done * left)));
  }

  @Override
  public void close() {
    synchronized (this) {
      left = 0;
    }
    reporter.close();
  }
}
