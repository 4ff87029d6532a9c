package dev.sievesync.job.runtime;

import dev.sievesync.job.config.JobSpec;
import dev.sievesync.udf.change.ChangeBatch;
import dev.sievesync.udf.problem.Problems;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.ConfigOptions;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.CoreOptions;
import org.apache.flink.configuration.HighAvailabilityOptions;
import org.apache.flink.configuration.ReadableConfig;

/** The Flink options of a job: defaults, then the user's, then those that the promise rests on. */
public final class FlinkOptions {
  /** Whether nothing can give an operator another parallelism than the graph does. */
  public static final ConfigOption<Boolean> FIXED_PARALLELISM =
      ConfigOptions.key("sievesync.fixed-parallelism").booleanType().defaultValue(false);

  /** Whether the job has its process to itself. */
  public static final ConfigOption<Boolean> EMBEDDED =
      ConfigOptions.key("sievesync.embedded").booleanType().defaultValue(false);

  private static final String INTERVAL = "execution.checkpointing.interval";
  private static final String IDLE_INTERVAL = "execution.checkpointing.interval-during-backlog";
  private static final String PAUSE = "execution.checkpointing.min-pause";
  private static final Map<String, String> DEFAULTS =
      Map.ofEntries(
          Map.entry(INTERVAL, "250 ms"),
          // A checkpoint waits for the commit before it. The later it begins, the more it brings.
          Map.entry(PAUSE, "200 ms"),
          Map.entry(IDLE_INTERVAL, "3 s"),
          Map.entry(
              "execution.checkpointing.externalized-checkpoint-retention",
              "RETAIN_ON_CANCELLATION"),
          // A commit that waits on a stalled destination holds up the next checkpoint.
          Map.entry("execution.checkpointing.timeout", "1 h"),
          // A task that waits on a server ignores a cancel, for which Flink would end the process.
          Map.entry("task.cancellation.timeout", "0"),
          Map.entry("execution.buffer-timeout.interval", "50 ms"),
          Map.entry("pipeline.object-reuse", "true"),
          Map.entry("pipeline.generic-types", "false"),
          Map.entry("restart-strategy.type", "exponential-delay"),
          Map.entry("restart-strategy.exponential-delay.initial-backoff", "1 s"),
          Map.entry("restart-strategy.exponential-delay.max-backoff", "30 s"),
          Map.entry("restart-strategy.exponential-delay.reset-backoff-threshold", "5 min"),
          Map.entry("restart-strategy.exponential-delay.attempts-before-reset-backoff", "130"));

  private static final Map<String, String> FIXED =
      Map.of(
          "execution.runtime-mode",
          "STREAMING",
          "pipeline.max-parallelism",
          Integer.toString(ChangeBatch.LANES),
          "execution.checkpointing.mode",
          "EXACTLY_ONCE",
          // A barrier that overtook copied rows would release the log before they are loaded.
          "execution.checkpointing.unaligned.enabled",
          "false",
          "execution.checkpointing.max-concurrent-checkpoints",
          "1",
          "execution.checkpointing.checkpoints-after-tasks-finish",
          "true");

  private FlinkOptions() {}

  /**
   * The options of a job.
   *
   * @param alsoFixed what the way of running it needs
   */
  public static Configuration of(JobSpec job, Map<String, String> alsoFixed) {
    return of(job, Map.of(), alsoFixed);
  }

  private static Configuration of(
      JobSpec job, Map<String, String> otherDefaults, Map<String, String> alsoFixed) {
    Map<String, String> fixed = new HashMap<>(FIXED);
    fixed.putAll(alsoFixed);
    Map<String, String> options = new HashMap<>(DEFAULTS);
    options.putAll(otherDefaults);
    options.put("parallelism.default", Integer.toString(job.parallelism()));
    options.put("pipeline.name", "sievesync " + job.name());
    if (job.flink().containsKey(INTERVAL)) {
      // Flink refuses an idle interval that is shorter than the usual one.
      options.remove(IDLE_INTERVAL);
      // It would stretch a short interval to the default pause.
      options.put(PAUSE, "50 ms");
    }
    options.putAll(job.flink());
    options.putAll(fixed);
    return Configuration.fromMap(options);
  }

  /** On a cluster, the parallelism is the cluster's. */
  static Configuration forCluster(JobSpec job, ReadableConfig cluster) {
    // A cluster's store for checkpoints is remote, so it is slower, and may fail now and then.
    Map<String, String> defaults =
        new HashMap<>(
            Map.of(
                INTERVAL, "500 ms", "execution.checkpointing.tolerable-failed-checkpoints", "5"));
    if (cluster
        .get(HighAvailabilityOptions.HA_MODE)
        .toLowerCase(Locale.ROOT)
        .contains("kubernetes")) {
      // Each checkpoint is three writes to a ConfigMap there.
      defaults.putAll(Map.of(INTERVAL, "2 s", IDLE_INTERVAL, "10 s"));
    }
    Configuration options = of(job, defaults, Map.of());
    if (!job.flink().containsKey(CoreOptions.DEFAULT_PARALLELISM.key())) {
      options.removeConfig(CoreOptions.DEFAULT_PARALLELISM);
    }
    return options;
  }

  /** Refuses a user's option that would be overridden. */
  static void check(JobSpec job, Set<String> alsoFixed) {
    Problems problems = new Problems();
    job.flink()
        .forEach(
            (key, value) -> {
              if (key.equals(FIXED_PARALLELISM.key()) || key.equals(EMBEDDED.key())) {
                problems.add("flink." + key + ": the job sets this option itself. Remove it.");
              } else if (alsoFixed.contains(key)
                  || !FIXED.getOrDefault(key, value).equalsIgnoreCase(value)) {
                problems.add(
                    "flink."
                        + key
                        + ": exactly-once delivery and resuming depend on this option. Remove it.");
              }
            });
    problems.throwIfAny();
  }
}
