package dev.sievesync.job.cli;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sievesync.job.testing.JobProcess;
import dev.sievesync.job.testing.MySqlTestEngine;
import dev.sievesync.job.testing.PostgresTestEngine;
import dev.sievesync.job.testing.Stories;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.junit.jupiter.api.Test;

/** The launcher, as users run it. */
class RunIT extends Stories {
  RunIT() {
    super(new PostgresTestEngine(), new MySqlTestEngine());
  }

  @Test
  void aRunIsAloneListensOnLoopbackKeepsSecretsAndStopsCleanly() throws Exception {
    source.execute("CREATE TABLE t (id int PRIMARY KEY)", "INSERT INTO t VALUES (1)");
    scenario.sourceLogin(source.url(), source.server.user(), "${SOURCE_PASSWORD}");
    scenario.wholeJob();
    scenario.command("validate").refused("SOURCE_PASSWORD is not set");
    String printed;
    try (JobProcess job =
        new JobProcess(
            Map.of("SOURCE_PASSWORD", source.server.password()), "run", scenario.file.toString())) {
      job.awaitFollowing();
      scenario.sourceLogin(source.url(), source.server.user(), source.server.password());
      scenario.wholeJob();
      scenario.run().refused("already running");
      scenario.command("drop").refused("already running");
      assertThat(listeningAddresses(job.pid()))
          .isNotEmpty()
          .allMatch(address -> address.endsWith("0100007F"));
      source.execute("INSERT INTO t VALUES (2)");
      scenario.awaitSame("SELECT * FROM t", "SELECT * FROM t");

      job.signal("INT");
      printed = job.end().succeeded("Stopped").output();
    }
    assertThat(printed).doesNotContain("INFO", "WARN");
    Path state = scenario.file.resolveSibling(".sievesync/" + scenario.name);
    assertThat(state.resolve(scenario.name + ".log")).content().contains("switched from");
    try (Stream<Path> files = Files.walk(state)) {
      for (Path file : files.filter(Files::isRegularFile).toList()) {
        assertThat(printed + Files.readString(file, ISO_8859_1))
            .doesNotContain(source.server.password(), destination.server.password());
      }
    }
    source.execute("INSERT INTO t VALUES (3)");
    assertThat(scenario.run().succeeded().output()).doesNotContain("Copying");
    scenario.assertSame("SELECT * FROM t");
  }

  @Test
  void aStateFolderThatCannotBeWrittenEndsTheRunAndLosesNothing() throws Exception {
    source.execute("CREATE TABLE t (id int PRIMARY KEY)", "INSERT INTO t VALUES (1)");
    scenario.wholeJob();
    Path state =
        scenario.file.resolveSibling(".sievesync/%1$s/%1$s.state".formatted(scenario.name));
    Path aside = state.resolveSibling("aside");
    try (JobProcess job = JobProcess.run(scenario)) {
      job.awaitFollowing();
      // Unlike a folder's permissions, a file in its place also stops root.
      job.signal("STOP");
      Files.move(state, aside);
      Files.createFile(state);
      job.signal("CONT");
      source.execute("INSERT INTO t VALUES (2)");

      assertThat(job.end().failed(state + " cannot be written").output())
          .doesNotContain("Resuming");
    }
    Files.delete(state);
    Files.move(aside, state);
    scenario.sync();
    scenario.assertSame("SELECT * FROM t");
  }

  @Test
  void onlyATablesLatestCopyIsCounted() throws Exception {
    source.execute("CREATE TABLE t (id int PRIMARY KEY)", "INSERT INTO t VALUES (1), (2), (3)");
    scenario.wholeJob();
    scenario.run().succeeded(": 3 rows");
    source.execute(source.engine.retype("t", "id", "decimal(5)"), "INSERT INTO t VALUES (4)");

    scenario.run().succeeded(": 4 rows");
    scenario.sync();
    assertThat(scenario.command("status", "--json").succeeded().output())
        .containsPattern("\"copied\" ?: ?4,");
  }

  @Test
  void theDemoPrintsWhatTheReadmeShows() throws Exception {
    try (JobProcess demo = new JobProcess(Map.of(), "demo")) {
      String shown =
          StringUtils.substringBetween(
              Files.readString(JobProcess.HOME.resolve("README.md")), "```text\n", "```");
      assertThat(shown).contains("30  BERLIN", "holds what the source answers");
      demo.end().succeeded(shown);
    }
  }

  /** The local addresses, as Linux prints them, of the process's listening sockets. */
  private static List<String> listeningAddresses(long pid) throws IOException {
    Set<String> sockets = new HashSet<>();
    try (Stream<Path> descriptors = Files.list(Path.of("/proc/" + pid + "/fd"))) {
      for (Path descriptor : descriptors.toList()) {
        try {
          sockets.add(Files.readSymbolicLink(descriptor).toString());
        } catch (NoSuchFileException e) {
          // It was closed since the listing, so it was no listener.
        }
      }
    }
    List<String> lines = new ArrayList<>();
    for (Path table : List.of(Path.of("/proc/net/tcp"), Path.of("/proc/net/tcp6"))) {
      lines.addAll(Files.exists(table) ? Files.readAllLines(table) : List.of());
    }
    return lines.stream()
        .map(line -> line.strip().split("\\s+"))
        .filter(fields -> fields[3].equals("0A") && sockets.contains("socket:[" + fields[9] + "]"))
        .map(fields -> fields[1].replaceFirst(":.*", ""))
        .toList();
  }
}
