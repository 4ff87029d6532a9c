package dev.sievesync.job.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sievesync.job.JobKinds;
import dev.sievesync.job.config.JobFile;
import dev.sievesync.job.config.JobSpec;
import dev.sievesync.job.engine.jdbc.Errands;
import dev.sievesync.job.engine.jdbc.Failures;
import dev.sievesync.job.runtime.Submission;
import dev.sievesync.udf.problem.BadInputException;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.List;
import org.slf4j.LoggerFactory;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.ScopeType;

/** The {@code sievesync} command. */
@Command(
    name = "sievesync",
    description = "Copies a chosen slice of a database to another and keeps it current.",
    mixinStandardHelpOptions = true,
    scope = ScopeType.INHERIT,
    versionProvider = Main.Version.class,
    subcommands = {
      ValidateCommand.class,
      RunCommand.class,
      StatusCommand.class,
      VerifyCommand.class,
      CutoverCommand.class,
      DropCommand.class,
      DemoCommand.class,
      CommandLine.HelpCommand.class
    },
    exitCodeListHeading = "Exit codes:%n",
    exitCodeList = {
      "0:Done",
      "1:Failed while running, or verify found differences",
      "2:Bad input or a failed check"
    })
public final class Main {
  static final int FAILED = 1;
  static final int BAD_INPUT = 2;

  private Main() {}

  public static void main(String[] arguments) throws Exception {
    if (Submission.isUnderFlink()) {
      submit(List.of(arguments));
      return;
    }
    JavaLogging.sendToLog4j();
    Thread warmup = new Thread(Warmup::run, "sievesync-warmup");
    if (List.of(arguments).indexOf("run") == 0) {
      warmup.start();
    }
    int code =
        execute(
            new PrintWriter(System.out, true, UTF_8),
            new PrintWriter(System.err, true, UTF_8),
            arguments);
    Errands.closeSpares();
    // Log4j complains if the JVM ends while it starts.
    warmup.join();
    System.exit(code);
  }

  /** Flink reports the failures, and the process is not ours to end. */
  private static void submit(List<String> arguments) throws Exception {
    List<String> files =
        arguments.indexOf("run") == 0 ? arguments.subList(1, arguments.size()) : arguments;
    if (files.size() != 1) {
      throw new BadInputException(
          "Under Flink the only argument is the job file: flink run sievesync.jar JOB. For the"
              + " other commands, use bin/sievesync.");
    }
    JobSpec job = JobFile.read(Path.of(files.get(0)));
    Submission.submit(JobKinds.of(job), job, System.out::println);
  }

  /** Runs a command and returns its exit code. */
  public static int execute(PrintWriter out, PrintWriter err, String... arguments) {
    return new CommandLine(new Main())
        .setOut(out)
        .setErr(err)
        .setExpandAtFiles(false)
        .setExecutionExceptionHandler((failure, command, parsed) -> report(failure, err))
        .execute(arguments);
  }

  private static int report(Exception failure, PrintWriter err) {
    if (failure instanceof BadInputException bad) {
      ProblemList.print(bad.problems(), err);
      return BAD_INPUT;
    }
    LoggerFactory.getLogger(Main.class).error("The command failed", failure);
    err.println("Failed: " + Failures.explain(failure));
    LogFile.current().ifPresent(log -> err.println("The log is " + log));
    return FAILED;
  }

  static final class Version implements CommandLine.IVersionProvider {
    @Override
    public String[] getVersion() {
      return new String[] {"sievesync " + Main.class.getPackage().getImplementationVersion()};
    }
  }
}
