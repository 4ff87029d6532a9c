package dev.sievesync.job.cli;

import dev.sievesync.job.config.JobSpec;
import dev.sievesync.job.plan.Planner;
import dev.sievesync.job.run.Runner;
import java.io.PrintWriter;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    name = "validate",
    description =
        "Check the file, the filters and both servers, and print every problem or the plan. Changes"
            + " nothing.")
final class ValidateCommand extends JobCommand {
  @Option(
      names = "--offline",
      description = "Check only the file and the filters' syntax, with no server.")
  private boolean offline;

  @Override
  void execute(JobSpec job, PrintWriter out) {
    if (offline) {
      Planner.checkOffline(job);
      out.println("The file and the filters' syntax are valid. No server was asked.");
    } else {
      new PlanPrinter(out).print(Runner.validate(job));
    }
  }
}
