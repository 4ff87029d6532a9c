package dev.sievesync.job.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sievesync.job.testing.JobProcess;
import dev.sievesync.job.testing.Outcome;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** The commands, as far as they need no server. */
class OfflineTest {
  @TempDir Path folder;

  static List<Path> examples() throws IOException {
    try (Stream<Path> files = Files.list(JobProcess.HOME.resolve("conf"))) {
      return files.filter(file -> file.toString().endsWith(".yaml")).toList();
    }
  }

  @ParameterizedTest
  @MethodSource("examples")
  void everyExampleLoadsWithNoPasswordSet(Path example) {
    Outcome.of("validate", "--offline", example.toString()).succeeded("valid");
  }

  @Test
  void everyProblemOfTheFileIsReportedAtOnce() throws IOException {
    Path file =
        Files.writeString(
            folder.resolve("job.yaml"),
            """
            name: x
            source: {url: "jdbc:postgresql://localhost/db"}
            destination: {url: "jdbc:oracle:thin://me:hunter2@localhost/db"}
            objects: [{DBName: db, TableIncludes: [{TableName: t, FilterCondition: "created > now()"}]}]
            """);

    Outcome outcome =
        Outcome.of("validate", "--offline", file.toString())
            .refused("3 problems", "jdbc:mariadb:", "SchemaName is required", "now");
    assertThat(outcome.output()).doesNotContain("hunter2");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "flink: {execution.checkpointing.unaligned.enabled: true} | depend on this option",
        "flink: {rest: {bind-address: 192.0.2.1}} | rest.bind-address",
        "flink: {execution.checkpointing.interval: soon} | execution.checkpointing.interval",
        "flink: {sievesync.embedded: true} | the job sets this option itself",
        "stateDir: nosuch://bucket/state | stateDir",
        "stateDir: job.yaml/state | job.yaml is not a folder",
        "stateDir: ${NO_SUCH_FOLDER}/state | NO_SUCH_FOLDER is not set"
      })
  void flinkOptionsThatWouldBreakThePromiseAreRefused(String setting, String message)
      throws IOException {
    Path file =
        Files.writeString(
            folder.resolve("job.yaml"),
            "name: x\nsource: {url: none}\ndestination: {url: none}\nobjects: [{DBName: db}]\n"
                + setting);

    Outcome.of("validate", file.toString()).refused(message);
  }

  @Test
  void aLoginBeforeAPostgresHostIsRefusedAndNotShown() throws IOException {
    Path file =
        Files.writeString(
            folder.resolve("job.yaml"),
            """
            name: x
            source: {url: 'jdbc:postgresql://me:hunter2@localhost:5432/db'}
            destination: {url: none}
            objects: [{SchemaName: s}]
            """);

    assertThat(Outcome.of("validate", file.toString()).refused("under user and password").output())
        .doesNotContain("hunter2");
  }

  @ParameterizedTest
  @CsvSource({"9250", ":9250", "localhost", "localhost:99999", "http://localhost:9250"})
  void anAddressToListenAtNeedsAHostAndAPort(String address) {
    Outcome.of(
            "status",
            JobProcess.HOME.resolve("conf/split-by-id.yaml").toString(),
            "--listen",
            address)
        .refused("write HOST:PORT");
  }

  @Test
  void wrongUsageExitsWithTwo() {
    Outcome.of().refused("Usage");
    Outcome.of("run").refused("JOB");
    Outcome.of("run", folder.resolve("absent.yaml").toString()).refused("no such file");
  }
}
