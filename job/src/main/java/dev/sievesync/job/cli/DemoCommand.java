package dev.sievesync.job.cli;

import dev.sievesync.job.demo.Demo;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Spec;

@Command(
    name = "demo",
    description = "Sync between two throwaway databases, change rows, and show both sides.")
final class DemoCommand implements Callable<Integer> {
  @SuppressWarnings("NullAway.Init") // picocli sets it.
  @Spec
  private CommandSpec command;

  @Override
  public Integer call() throws Exception {
    return Demo.run(command.commandLine().getOut()) ? 0 : Main.FAILED;
  }
}
