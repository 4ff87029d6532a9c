package dev.sievesync.job.cli;

import dev.sievesync.job.config.JobSpec;
import dev.sievesync.job.run.Teardown;
import java.io.IOException;
import java.io.PrintWriter;
import picocli.CommandLine.Command;

@Command(
    name = "drop",
    description = "Remove the job's slot, publication, bookkeeping and state. Leaves the data.")
final class DropCommand extends JobCommand {
  @Override
  void execute(JobSpec job, PrintWriter out) throws IOException, InterruptedException {
    Teardown.drop(job, removed -> out.println("Removed the " + removed + "."));
    LogFile.delete(job);
    out.println("The job " + job.name() + " is dropped. Its data is untouched.");
  }
}
