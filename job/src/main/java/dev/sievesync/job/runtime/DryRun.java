package dev.sievesync.job.runtime;

import dev.sievesync.job.config.JobSpec;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.functions.sink.v2.DiscardingSink;

/**
 * Starts, checkpoints and stops an embedded Flink with a graph like a job's, on made-up numbers.
 */
public final class DryRun {
  private static final Duration TICK = Duration.ofMillis(100);
  private static final int MOST_TICKS = 600;

  private DryRun() {}

  public static void of(JobSpec job) throws Exception {
    Launch launch = new Launch("dry", "numbers", 0, DryRun::addTo);
    // The second start restores the first one's state.
    for (int start = 0; start < 2; start++) {
      try (LocalCluster cluster = new LocalCluster(job);
          EmbeddedFlink flink = new EmbeddedFlink(cluster, job, launch)) {
        CompletableFuture<String> stop = flink.stopWithSavepoint();
        for (int tick = 0;
            tick < MOST_TICKS && flink.await(TICK) == EmbeddedFlink.JobState.RUNNING;
            tick++) {
          stop = stop.isCompletedExceptionally() ? flink.stopWithSavepoint() : stop;
        }
      }
    }
  }

  /** Only builds the graph. The job's own is then built in a fraction of the time. */
  static void ofGraph(Configuration options) {
    StreamExecutionEnvironment environment = new StreamExecutionEnvironment(options);
    addTo(environment);
    environment.getStreamGraph().getJobGraph();
  }

  private static void addTo(StreamExecutionEnvironment environment) {
    environment
        .fromSequence(0, Long.MAX_VALUE)
        .keyBy(number -> number % 2, Types.LONG)
        .sum(0)
        .sinkTo(new DiscardingSink<>());
  }
}
