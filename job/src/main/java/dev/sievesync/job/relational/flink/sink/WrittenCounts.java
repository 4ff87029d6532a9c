package dev.sievesync.job.relational.flink.sink;

import dev.sievesync.job.relational.ledger.Reporter;
import dev.sievesync.job.relational.plan.Flow;
import dev.sievesync.udf.function.MetricNames;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import org.apache.flink.metrics.Counter;
import org.apache.flink.metrics.MetricGroup;

/** Counts the changes that one writer has applied, for the metrics and for {@code status}. */
final class WrittenCounts implements AutoCloseable {
  private final MetricGroup metrics;
  private final Map<String, Counter> written = new ConcurrentHashMap<>();
  private final Reporter reporter;

  WrittenCounts(Flow flow, MetricGroup metrics, int subtask) {
    this.metrics = metrics;
    this.reporter = flow.reporter(Reporter.Kind.SINK, Integer.toString(subtask), this::figures);
  }

  void add(String route, int changes) {
    written
        .computeIfAbsent(
            route, id -> metrics.addGroup(MetricNames.TABLE, id).counter(MetricNames.WRITTEN))
        .inc(changes);
  }

  private Map<String, Map<String, Long>> figures() {
    return written.entrySet().stream()
        .filter(route -> route.getValue().getCount() > 0)
        .collect(
            Collectors.toMap(
                Map.Entry::getKey,
                route -> Map.of(MetricNames.WRITTEN, route.getValue().getCount())));
  }

  @Override
  public void close() {
    reporter.close();
  }
}
