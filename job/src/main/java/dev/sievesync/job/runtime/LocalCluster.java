package dev.sievesync.job.runtime;

import dev.sievesync.job.config.JobSpec;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collections;
import java.util.HashMap;
import java.util.Map;
import java.util.ServiceLoader;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.CoreOptions;
import org.apache.flink.configuration.ResourceManagerOptions;
import org.apache.flink.runtime.minicluster.MiniCluster;
import org.apache.flink.runtime.minicluster.MiniClusterConfiguration;
import org.apache.flink.runtime.rpc.RpcSystem;
import org.apache.flink.util.FileUtils;
import org.apache.flink.util.IOUtils;
import org.apache.flink.util.Reference;
import org.apache.flink.util.function.FunctionUtils;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * A Flink inside this process, which listens on loopback only. It starts in the background while
 * the job is checked, and runs one plan after another.
 */
final class LocalCluster implements AutoCloseable {
  private static final String LOOPBACK = "127.0.0.1";
  private static final int CLOSE_SECONDS = 10;
  private static final String TEMPORARY_DIRS = "io.tmp.dirs";
  static final String CHECKPOINT_DIR = "execution.checkpointing.dir";

  static final Map<String, String> FIXED =
      Map.of(
          "rest.bind-address",
          LOOPBACK,
          "rest.address",
          LOOPBACK,
          "jobmanager.bind-host",
          LOOPBACK,
          "taskmanager.bind-host",
          LOOPBACK,
          "execution.checkpointing.storage",
          "filesystem",
          "execution.checkpointing.create-subdir",
          "false",
          "execution.checkpointing.externalized-checkpoint-retention",
          "RETAIN_ON_CANCELLATION",
          // A large job graph, with any password that the file spells out, would go to disk.
          "blob.offload.minsize",
          Integer.toString(Integer.MAX_VALUE),
          TEMPORARY_DIRS,
          "",
          CHECKPOINT_DIR,
          "");

  private static final Set<String> RESCALING =
      Set.of("scheduler-mode", "jobmanager.scheduler", "pipeline.jobvertex-parallelism-overrides");

  private static @Nullable RpcSystem rpcSystem;

  private final LocalMetrics metrics = new LocalMetrics();
  private final Configuration options;
  private final Path temporary;
  private final boolean servesRest;
  private final CompletableFuture<MiniCluster> started;

  @SuppressWarnings("FutureReturnValueIgnored") // Nothing depends on the dry run.
  LocalCluster(JobSpec job) {
    temporary = new StateDirectory(job).temporaryFolder().resolve(UUID.randomUUID().toString());
    Map<String, String> fixed = new HashMap<>(FIXED);
    fixed.put(TEMPORARY_DIRS, temporary.toString());
    fixed.put(CHECKPOINT_DIR, new StateDirectory(job).toString());
    fixed.putAll(metrics.attach());
    options = FlinkOptions.of(job, fixed);
    options.set(
        FlinkOptions.FIXED_PARALLELISM, Collections.disjoint(job.flink().keySet(), RESCALING));
    options.set(FlinkOptions.EMBEDDED, true);
    servesRest = options.containsKey("rest.port") || options.containsKey("rest.bind-port");
    if (!servesRest) {
      options.setString("rest.bind-port", "0");
    }
    // Flink waits to gather the requests of many jobs for slots. There is only this one.
    if (!options.contains(ResourceManagerOptions.REQUIREMENTS_CHECK_DELAY)) {
      options.set(ResourceManagerOptions.REQUIREMENTS_CHECK_DELAY, Duration.ZERO);
    }
    Executor background = task -> new Thread(task, "sievesync-flink").start();
    started =
        CompletableFuture.supplyAsync(FunctionUtils.uncheckedSupplier(this::start), background);
    // A core would idle from then on, while the job's checks wait for the servers.
    started.thenRunAsync(() -> DryRun.ofGraph(options()), background);
  }

  private MiniCluster start() throws Exception {
    Files.createDirectories(temporary);
    MiniClusterConfiguration configuration =
        new MiniClusterConfiguration.Builder()
            .setConfiguration(options)
            .setCommonBindAddress(LOOPBACK)
            .setNumSlotsPerTaskManager(options.get(CoreOptions.DEFAULT_PARALLELISM))
            .build();
    Supplier<Reference<RpcSystem>> rpc = () -> Reference.borrowed(rpcSystem(options));
    MiniCluster cluster =
        servesRest
            ? new MiniCluster(configuration, rpc)
            : new ClusterWithoutRest(configuration, rpc);
    try {
      cluster.start();
      return cluster;
    } catch (Exception e) {
      IOUtils.closeQuietly(cluster);
      throw e;
    }
  }

  /** Loading it takes a second, so a process that runs one job after another keeps it. */
  private static synchronized RpcSystem rpcSystem(Configuration options) {
    if (rpcSystem == null) {
      // The launcher has it on the class path, where the class archive covers it. Flink's own way
      // unpacks it anew at each start.
      rpcSystem =
          ServiceLoader.load(RpcSystem.class).findFirst().orElseGet(() -> RpcSystem.load(options));
    }
    return rpcSystem;
  }

  MiniCluster flink() throws ExecutionException, InterruptedException {
    return started.get();
  }

  Configuration options() {
    return new Configuration(options);
  }

  LocalMetrics metrics() {
    return metrics;
  }

  /** Removes the temporary files of runs that were killed. The caller holds the job's lock. */
  void clearLeftovers() throws IOException {
    Path all = Files.createDirectories(temporary.resolveSibling(""));
    try (Stream<Path> folders = Files.list(all)) {
      folders
          .filter(folder -> !folder.equals(temporary))
          .forEach(folder -> FileUtils.deleteDirectoryQuietly(folder.toFile()));
    }
  }

  @Override
  public void close() throws InterruptedException {
    try {
      started.thenCompose(MiniCluster::closeAsync).get(CLOSE_SECONDS, TimeUnit.SECONDS);
      FileUtils.deleteDirectoryQuietly(temporary.toFile());
    } catch (TimeoutException | ExecutionException e) {
      LoggerFactory.getLogger(LocalCluster.class).warn("Flink did not shut down in good order", e);
    }
  }
}
