package dev.sievesync.job.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sievesync.job.testing.JobProcess;
import dev.sievesync.job.testing.MySqlTestEngine;
import dev.sievesync.job.testing.Outcome;
import dev.sievesync.job.testing.PostgresTestEngine;
import dev.sievesync.job.testing.Stories;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The archive that {@code mvn package} makes, away from the checkout. */
class ReleaseIT extends Stories {
  private static final String VERSION = System.getProperty("sievesync.version");

  @TempDir Path folder;

  ReleaseIT() {
    super(new MySqlTestEngine(), new PostgresTestEngine());
  }

  @Test
  void itSyncsThroughALinkFromAPathWithSpacesWithoutMaven() throws Exception {
    Path home = unpackInto(Files.createDirectory(folder.resolve("my programs")));
    assertThat(List.of("LICENSE", "conf/split-by-id.yaml", "docs/job-file.md"))
        .allSatisfy(file -> assertThat(home.resolve(file)).isNotEmptyFile());
    Path path = folderWithOnly("bash", "dirname", "mktemp", "mv", "readlink", "rm");
    Path link = Files.createSymbolicLink(path.resolve("sievesync"), home.resolve("bin/sievesync"));
    source.execute("CREATE TABLE t (id int PRIMARY KEY)", "INSERT INTO t VALUES (1), (2), (3)");
    scenario.job("TableIncludes: [{TableName: t, FilterCondition: id > 1}]");

    assertThat(launch(link, "--version").succeeded().output())
        .isEqualTo("sievesync " + VERSION + "\n");
    launch(link, "run", "--help").succeeded("Usage: sievesync run", "--until-caught-up");
    assertThat(home.resolve("lib/sievesync.jsa")).doesNotExist();
    launch(link, "run", scenario.file.toString(), "--until-caught-up").succeeded();

    scenario.assertSame("SELECT * FROM t WHERE id > 1", "SELECT * FROM t");
    assertThat(home.resolve("lib/sievesync.jsa")).isNotEmptyFile();
  }

  private Path unpackInto(Path parent) throws Exception {
    String name = "sievesync-" + VERSION;
    Path archive = JobProcess.HOME.resolve("job/target/" + name + ".tar");
    outcome(new ProcessBuilder("tar", "-xf", archive.toString(), "-C", parent.toString()))
        .succeeded();
    return parent.resolve(name);
  }

  private Path folderWithOnly(String... programs) throws IOException {
    Path path = Files.createDirectory(folder.resolve("path"));
    for (String program : programs) {
      Files.createSymbolicLink(
          path.resolve(program),
          Stream.of(System.getenv("PATH").split(":"))
              .map(entry -> Path.of(entry, program))
              .filter(Files::isExecutable)
              .findFirst()
              .orElseThrow());
    }
    return path;
  }

  /** The link's folder is the whole PATH. */
  private Outcome launch(Path link, String... arguments) throws Exception {
    ProcessBuilder builder = new ProcessBuilder(link.toString()).directory(folder.toFile());
    builder.command().addAll(List.of(arguments));
    builder.environment().clear();
    builder
        .environment()
        .putAll(
            Map.of(
                "PATH", link.getParent().toString(),
                "JAVA_HOME", System.getProperty("java.home"),
                "SIEVESYNC_JAVA_OPTS", "-XX:TieredStopAtLevel=1"));
    return outcome(builder);
  }

  private Outcome outcome(ProcessBuilder builder) throws Exception {
    Path output = folder.resolve("output");
    Process process = builder.redirectErrorStream(true).redirectOutput(output.toFile()).start();
    try {
      return new Outcome(process.waitFor(), Files.readString(output));
    } finally {
      process.destroyForcibly();
    }
  }
}
