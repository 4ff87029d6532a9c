package dev.sievesync.job.source;

import static java.util.Objects.requireNonNull;

import dev.sievesync.job.run.MetricNames;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.flink.metrics.MetricGroup;

/** Publishes how far each table's copy has come, in ranges, from when its first is handed out. */
final class CopyGauges {

  private final MetricGroup metrics;
  private final Map<Integer, SyncSplit.Range> running = new HashMap<>();
  private final Map<String, AtomicInteger> handedOut = new HashMap<>();
  private final Map<String, AtomicInteger> done = new HashMap<>();

  CopyGauges(MetricGroup metrics) {
    this.metrics = metrics;
  }

  void started(int reader, SyncSplit.Range range) {
    running.put(reader, range);
    handedOut.computeIfAbsent(range.route(), route -> register(range)).set(range.index() + 1);
    update(range.route());
  }

  void finished(int reader) {
    SyncSplit.Range range = running.remove(reader);
    if (range != null) {
      update(range.route());
    }
  }

  void abandoned(int reader) {
    running.remove(reader);
  }

  private AtomicInteger register(SyncSplit.Range range) {
    AtomicInteger finished = new AtomicInteger();
    done.put(range.route(), finished);
    MetricGroup table = metrics.addGroup(MetricNames.TABLE, range.route());
    table.gauge(MetricNames.RANGES, range::count);
    table.gauge(MetricNames.RANGES_DONE, finished::get);
    return new AtomicInteger();
  }

  private void update(String route) {
    long underWay = running.values().stream().filter(range -> range.route().equals(route)).count();
    requireNonNull(done.get(route))
        .set(requireNonNull(handedOut.get(route)).get() - (int) underWay);
  }
}
