package dev.sievesync.job.testing;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.MissingNode;
import dev.sievesync.job.cli.Main;
import dev.sievesync.job.demo.ThrowawayProcess;
import java.io.File;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.apache.flink.container.entrypoint.StandaloneApplicationClusterEntryPoint;
import org.snakeyaml.engine.v2.api.LoadSettings;

/**
 * A JobManager and TaskManagers in processes of their own, from Maven's Flink jars, on loopback.
 */
public final class FlinkCluster implements AutoCloseable {
  private static final Path TARGET = JobProcess.HOME.resolve("job/target").toAbsolutePath();
  private static final Path JAR = TARGET.resolve("sievesync.jar");

  /** The launcher's folder lacks what the job's jar has too, and what only a cluster needs. */
  private static final String CLASS_PATH =
      Stream.of(StringUtils.class, LoadSettings.class, StandaloneApplicationClusterEntryPoint.class)
          .map(type -> type.getProtectionDomain().getCodeSource().getLocation().getPath())
          .collect(joining(File.pathSeparator, launchersJars() + File.pathSeparator, ""));

  private static final String CONFIG =
      """
      jobmanager.rpc.address: 127.0.0.1
      jobmanager.rpc.port: %d
      jobmanager.bind-host: 127.0.0.1
      rest.address: 127.0.0.1
      rest.bind-address: 127.0.0.1
      rest.port: %d
      taskmanager.host: 127.0.0.1
      taskmanager.bind-host: 127.0.0.1
      taskmanager.numberOfTaskSlots: 3
      taskmanager.cpu.cores: 1
      taskmanager.memory.task.heap.size: 384m
      taskmanager.memory.task.off-heap.size: 0b
      taskmanager.memory.framework.heap.size: 128m
      taskmanager.memory.framework.off-heap.size: 128m
      taskmanager.memory.managed.size: 0b
      taskmanager.memory.network.min: 32m
      taskmanager.memory.network.max: 32m
      taskmanager.memory.jvm-metaspace.size: 256m
      taskmanager.memory.jvm-overhead.min: 192m
      taskmanager.memory.jvm-overhead.max: 192m
      heartbeat.interval: 1s
      metrics.fetcher.update-interval: 200ms
      io.tmp.dirs: %3$s/tmp
      execution.checkpointing.dir: file://%3$s/checkpoints
      execution.checkpointing.savepoint-dir: file://%3$s/savepoints
      """;
  private static final String LOGGING =
      """
      rootLogger.level = INFO
      rootLogger.appenderRef.out.ref = out
      appender.out.type = Console
      appender.out.name = out
      appender.out.layout.type = PatternLayout
      appender.out.layout.pattern = %d %p %c{1} %m%n
      """;

  public final Path folder;
  private final Map<String, String> secrets;
  private final List<Process> processes = new ArrayList<>();
  private final List<Process> taskManagers = new ArrayList<>();
  private final int restPort = ThrowawayProcess.freePort();

  public FlinkCluster(Path folder, Map<String, String> secrets) throws IOException {
    this.folder = folder;
    this.secrets = secrets;
    for (String name : List.of("tmp", "lib", "plugins", "logs")) {
      Files.createDirectories(folder.resolve(name));
    }
    Files.writeString(
        folder.resolve("config.yaml"),
        CONFIG.formatted(ThrowawayProcess.freePort(), restPort, folder));
    Files.writeString(folder.resolve("log4j2.properties"), LOGGING);
  }

  /** A cluster has its RPC system only inside the loader's jar. */
  private static String launchersJars() {
    return Stream.of(TARGET.resolve("lib").toFile().listFiles())
        .filter(jar -> !jar.getName().equals("flink-rpc-akka.jar"))
        .map(File::getPath)
        .collect(joining(File.pathSeparator));
  }

  public void startSession() throws IOException {
    daemon("org.apache.flink.runtime.entrypoint.StandaloneSessionClusterEntrypoint");
  }

  public void useAdaptiveScheduler() throws IOException {
    Files.writeString(
        folder.resolve("config.yaml"),
        """
        jobmanager.scheduler: adaptive
        jobmanager.adaptive-scheduler.executing.cooldown-after-rescaling: 0s
        """,
        StandardOpenOption.APPEND);
  }

  public void useZooKeeper(String address) throws IOException {
    Files.writeString(
        folder.resolve("config.yaml"),
        """
        high-availability.type: zookeeper
        high-availability.storageDir: file://%s/ha
        high-availability.zookeeper.quorum: %s
        high-availability.zookeeper.client.session-timeout: 4s
        """
            .formatted(folder, address),
        StandardOpenOption.APPEND);
  }

  /** Starts a JobManager that runs the jar's {@code main} itself. */
  public Process startApplication(Path job) throws IOException {
    Path jar = folder.resolve("usrlib/sievesync.jar");
    if (!Files.exists(jar)) {
      Files.createDirectories(folder.resolve("usrlib"));
      Files.createSymbolicLink(jar, JAR);
    }
    return java(
        StandaloneApplicationClusterEntryPoint.class.getName(),
        "log4j2.properties",
        List.of(
            "--configDir",
            folder.toString(),
            "--job-classname",
            Main.class.getName(),
            job.toString()));
  }

  public String logOf(Process process) throws IOException {
    return Files.readString(log(processes.indexOf(process)));
  }

  public void startTaskManager() throws IOException {
    taskManagers.add(daemon("org.apache.flink.runtime.taskexecutor.TaskManagerRunner"));
  }

  /** {@code kill -9} of a TaskManager that has run tasks. */
  public void killBusyTaskManager() throws IOException, InterruptedException {
    for (Process process : taskManagers) {
      if (process.isAlive() && logOf(process).contains("Received task")) {
        assertThat(process.destroyForcibly().waitFor()).isEqualTo(128 + 9);
        return;
      }
    }
    throw new AssertionError("No TaskManager has had a task");
  }

  /** Submits the jar with Flink's own command line, and returns the job's id. */
  public String run(Path job, String... options) throws IOException, InterruptedException {
    return runJar(JAR, job, options);
  }

  /** As {@link #run}, with another release's jar. */
  public String runJar(Path jar, Path job, String... options)
      throws IOException, InterruptedException {
    return find(submit(jar, job, options).succeeded().output(), "submitted with JobID (\\w{32})");
  }

  public Outcome tryToRun(Path job, String... options) throws IOException, InterruptedException {
    return submit(JAR, job, options);
  }

  private Outcome submit(Path jar, Path job, String... options)
      throws IOException, InterruptedException {
    return flink(
        Stream.of(List.of("run", "-d"), List.of(options), List.of(jar.toString(), job.toString()))
            .flatMap(List::stream)
            .toList());
  }

  /** Returns the savepoint. */
  public String stop(String job) throws IOException, InterruptedException {
    return find(flink(List.of("stop", job)).succeeded().output(), "completed. Path: (\\S+)");
  }

  public JsonNode get(String path) {
    try {
      return new ObjectMapper()
          .readTree(URI.create("http://127.0.0.1:" + restPort + path).toURL().openStream());
    } catch (IOException e) {
      throw new IllegalStateException(e);
    }
  }

  public void put(String path, JsonNode body) throws IOException, InterruptedException {
    HttpResponse<String> response =
        HttpClient.newBuilder()
            .version(HttpClient.Version.HTTP_1_1)
            .build()
            .send(
                HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + restPort + path))
                    .PUT(HttpRequest.BodyPublishers.ofString(body.toString()))
                    .build(),
                HttpResponse.BodyHandlers.ofString());
    assertThat(response.statusCode()).as(response.body()).isEqualTo(200);
  }

  /** The job's vertex with an operator of this name. */
  public JsonNode vertex(String job, String operator) {
    return get("/jobs/" + job).path("vertices").findParents("parallelism").stream()
        .filter(vertex -> vertex.path("name").asText().contains(operator))
        .findFirst()
        .orElseGet(MissingNode::getInstance);
  }

  /** Waits on a condition, and fails at once if the job does. */
  public void await(String job, Callable<Boolean> condition) {
    Patience.await()
        .failFast(
            () ->
                assertThat(get("/jobs/" + job).path("state").asText())
                    .as(() -> get("/jobs/" + job + "/exceptions").toString())
                    .isNotEqualTo("FAILED"))
        .pollInterval(Duration.ofMillis(100))
        .until(condition);
  }

  private static String find(String text, String pattern) {
    return Pattern.compile(pattern)
        .matcher(text)
        .results()
        .findFirst()
        .orElseThrow(() -> new AssertionError(text))
        .group(1);
  }

  private Outcome flink(List<String> arguments) throws IOException, InterruptedException {
    Process client = java("org.apache.flink.client.cli.CliFrontend", "none", arguments);
    return new Outcome(client.waitFor(), logOf(client));
  }

  private Process daemon(String main) throws IOException {
    return java(main, "log4j2.properties", List.of("--configDir", folder.toString()));
  }

  private Process java(String main, String logging, List<String> arguments) throws IOException {
    List<String> command =
        new ArrayList<>(
            List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-Xmx512m",
                "-XX:TieredStopAtLevel=1",
                "-XX:+UseSerialGC",
                // These short-lived JVMs have no class archive, and would verify each class anew.
                "-XX:+UnlockDiagnosticVMOptions",
                "-XX:-BytecodeVerificationRemote",
                // Flink's own start scripts open these.
                "--add-opens=java.base/java.util=ALL-UNNAMED",
                "--add-opens=java.base/java.lang=ALL-UNNAMED",
                "-Dlog4j2.configurationFile=" + folder.resolve(logging),
                "-cp",
                CLASS_PATH,
                main));
    command.addAll(arguments);
    ProcessBuilder builder =
        new ProcessBuilder(command)
            .directory(folder.toFile())
            .redirectErrorStream(true)
            .redirectOutput(log(processes.size()).toFile());
    builder.environment().putAll(secrets);
    builder
        .environment()
        .putAll(
            Map.of(
                "FLINK_CONF_DIR",
                folder.toString(),
                "FLINK_LIB_DIR",
                folder.resolve("lib").toString(),
                "FLINK_PLUGINS_DIR",
                folder.resolve("plugins").toString()));
    Process process = builder.start();
    processes.add(process);
    return process;
  }

  private Path log(int process) {
    return folder.resolve("logs/" + process + ".log");
  }

  @Override
  public void close() {
    processes.forEach(process -> process.destroyForcibly().onExit().join());
  }
}
