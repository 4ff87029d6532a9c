package dev.sievesync.bench;

import static java.util.Objects.requireNonNull;

import java.util.EnumSet;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** What to run. */
@Command(
    name = "bench/run",
    sortOptions = false,
    abbreviateSynopsis = true,
    usageHelpWidth = 100,
    description = "Times sievesync beside its peers, and checks every result against the source.",
    footer = {
      "",
      "Lists are separated by commas. Results and logs go to bench/target/<time>.",
      "SIEVESYNC_JAVA_OPTS reaches sievesync, which is then stopped rather than killed, so that",
      "-XX:StartFlightRecording=filename=run.jfr leaves a file beside each run's log.",
      "Exit 0: every result was right, whether or not the targets were met. 1: one was not."
    })
final class Options implements Callable<Integer> {
  private static final int LEAST_ROWS = 10_000;
  private static final int LEAST_CROWD = 10;

  @Option(
      names = "--sources",
      split = ",",
      paramLabel = "ENGINE",
      description = "mariadb, postgresql. Default: both.")
  Set<Engine> sources = EnumSet.allOf(Engine.class);

  @Option(names = "--destinations", split = ",", paramLabel = "ENGINE", description = "Likewise.")
  Set<Engine> destinations = EnumSet.allOf(Engine.class);

  @Option(
      names = "--scenarios",
      split = ",",
      paramLabel = "NAME",
      description =
          "copy, sparse (the filter passes 1%%), uniform, hot; and for sievesync alone latency,"
              + " idle, tenfold, tables, verify, neighbour, alter, crowd, burst, truncate."
              + " Default: all. The copy also runs"
              + " where another starts from it or is compared with it.")
  Set<Scenario> scenarios = EnumSet.allOf(Scenario.class);

  @Option(
      names = "--contenders",
      split = ",",
      paramLabel = "NAME",
      description =
          "sievesync, flink; and from PostgreSQL to PostgreSQL pipe (COPY | COPY) and logical"
              + " (replication). Default: all.")
  Set<Entrant> contenders = EnumSet.allOf(Entrant.class);

  @Option(
      names = "--rows",
      paramLabel = "N",
      description =
          "Rows at the source. A backlog has three quarters as many changes. Default:"
              + " ${DEFAULT-VALUE}.")
  int rows = 2_000_000;

  @Option(
      names = "--runs",
      paramLabel = "N",
      description = "Runs of copy, sparse, uniform and hot. Default: ${DEFAULT-VALUE}.")
  int runs = 3;

  @Option(
      names = "--solo-runs",
      paramLabel = "N",
      description = "Runs of the scenarios for sievesync alone. Default: ${DEFAULT-VALUE}.")
  int soloRuns = 1;

  @Option(
      names = "--crowd",
      paramLabel = "N",
      description = "Tables in crowd, burst and truncate, whose targets are for ${DEFAULT-VALUE}.")
  int crowd = 1_000;

  @Option(
      names = "--plant-wrong-row",
      description = "Alter one destination row before each check, to see that the benchmark fails.")
  boolean plantWrongRow;

  @Option(
      names = {"-h", "--help"},
      usageHelp = true,
      description = "Show this.")
  boolean help;

  @Spec @Nullable CommandSpec spec;

  @Override
  public Integer call() throws Exception {
    if (rows < LEAST_ROWS || crowd < LEAST_CROWD || runs < 1 || soloRuns < 1) {
      throw new ParameterException(
          requireNonNull(spec).commandLine(),
          "--rows must be at least "
              + LEAST_ROWS
              + ", --crowd at least "
              + LEAST_CROWD
              + ", and --runs and --solo-runs at least 1.");
    }
    Main.run(this);
    return 0;
  }

  boolean wants(Scenario... any) {
    return Stream.of(any).anyMatch(scenarios::contains);
  }

  int changes() {
    return rows / 4 * 3;
  }

  /** Holds ten times the rows. */
  long sourceBufferMegabytes() {
    return Math.max(256, (rows * 3_000L) >> 20);
  }

  /** Holds half of ten times the rows, or the copies that wait for a backlog. */
  long destinationBufferMegabytes() {
    return Math.max(256, (rows * 1_700L) >> 20);
  }
}
