package dev.sievesync.job.cli;

import static dev.sievesync.job.cli.TextTable.count;
import static dev.sievesync.job.cli.TextTable.words;

import dev.sievesync.job.JobKinds;
import dev.sievesync.job.config.JobSpec;
import dev.sievesync.job.runtime.report.JobStatus;
import java.io.IOException;
import java.io.PrintWriter;
import java.util.List;
import org.apache.commons.lang3.time.DurationFormatUtils;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    name = "status",
    description = "Show what the job is doing, wherever it runs, or where it stopped.")
final class StatusCommand extends JobCommand {
  private static final List<String> HEADINGS =
      List.of("Source", "Destination", "Phase", "Copied", "Passed", "Filtered", "Written", "Lag");
  private static final int TEXT_COLUMNS = 3;

  @Option(names = "--json", description = "Print it as JSON, for scripts.")
  private boolean json;

  @Override
  int execute(JobSpec job, PrintWriter out) throws IOException {
    JobStatus status = JobKinds.of(job).status(job);
    if (json) {
      out.println(JSON.writeValueAsString(status));
      return 0;
    }
    out.println("Job " + status.job() + ": " + words(status.state()) + ".");
    if (status.copySecondsLeft() != null) {
      out.println(
          "The copy has about "
              + DurationFormatUtils.formatDurationWords(
                  1000 * Math.max(1, status.copySecondsLeft()), true, true)
              + " left.");
    }
    if (status.bytesBehind() != null) {
      out.printf("The source keeps %,d bytes of log for it.%n", status.bytesBehind());
    }
    if (!status.tables().isEmpty()) {
      out.println();
      TextTable.print(
          HEADINGS, TEXT_COLUMNS, status.tables().stream().map(StatusCommand::cells), out);
    }
    for (JobStatus.Table table : status.tables()) {
      if (table.phase() == JobStatus.Phase.HELD) {
        out.printf("%n%s is held: %s. %s%n", table.source(), table.reason(), table.remedy());
      }
    }
    return 0;
  }

  private static List<String> cells(JobStatus.Table table) {
    Long lag = table.lagMillis();
    return List.of(
        table.source(),
        table.destination(),
        words(table.phase()),
        count(table.copied()),
        count(table.passed()),
        count(table.filtered()),
        count(table.written()),
        lag == null ? "-" : "%.1f s".formatted(lag / 1000.0));
  }
}
