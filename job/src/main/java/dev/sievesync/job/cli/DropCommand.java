package dev.sievesync.job.cli;

import dev.sievesync.job.JobKinds;
import dev.sievesync.job.config.JobSpec;
import dev.sievesync.job.run.StateDirectory;
import java.io.IOException;
import java.io.PrintWriter;
import java.util.function.Consumer;
import picocli.CommandLine.Command;

@Command(
    name = "drop",
    description = "Remove the job's slot, publication, bookkeeping and state. Leaves the data.")
final class DropCommand extends JobCommand {
  @Override
  int execute(JobSpec job, PrintWriter out) throws IOException, InterruptedException {
    Consumer<String> removed = what -> out.println("Removed the " + what + ".");
    StateDirectory state = new StateDirectory(job);
    JobKinds.of(job)
        .drop(
            job,
            removed,
            () -> {
              if (state.delete()) {
                removed.accept("state in " + state);
              }
            });
    LogFile.delete(job);
    out.println("The job " + job.name() + " is dropped. Its data is untouched.");
    return 0;
  }
}
