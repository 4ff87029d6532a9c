package dev.sievesync.job.upgrade;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sievesync.job.testing.JobProcess;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** An earlier release, built from the git history. {@code bin/lib/releases.sh} lists them. */
public record Release(String version, Path home) {

  /** Oldest first. Builds those that are not in the cache. */
  public static List<Release> all() throws IOException, InterruptedException {
    Process script =
        new ProcessBuilder(JobProcess.HOME.resolve("bin/lib/releases.sh").toString())
            .redirectErrorStream(true)
            .start();
    String output = new String(script.getInputStream().readAllBytes(), UTF_8);
    assertThat(script.waitFor()).as(output).isZero();
    List<Release> releases =
        output
            .lines()
            .filter(line -> line.matches("\\d\\S* /.*"))
            .map(line -> line.split(" ", 2))
            .map(words -> new Release(words[0], Path.of(words[1])))
            .toList();
    assertThat(releases).as(output).isNotEmpty();
    return releases;
  }

  public JobProcess start(String... arguments) throws IOException {
    return new JobProcess(home, Map.of(), arguments);
  }

  Path jar() {
    return home.resolve("lib/sievesync.jar");
  }

  @Override
  public String toString() {
    return version;
  }
}
