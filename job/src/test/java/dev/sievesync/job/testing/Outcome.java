package dev.sievesync.job.testing;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sievesync.job.cli.Main;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** How a command ended, with all that it printed. */
public record Outcome(int exitCode, String output) {

  /** Runs a command in this process. */
  public static Outcome of(String... arguments) {
    StringWriter printed = new StringWriter();
    PrintWriter writer = new PrintWriter(printed, true);
    return new Outcome(Main.execute(writer, writer, arguments), printed.toString());
  }

  public Outcome succeeded(String... phrases) {
    return exited(0, phrases);
  }

  public Outcome failed(String... phrases) {
    return exited(1, phrases);
  }

  public Outcome refused(String... phrases) {
    return exited(2, phrases);
  }

  private Outcome exited(int expected, String... phrases) {
    assertThat(exitCode).as(output).isEqualTo(expected);
    assertThat(output).doesNotContain("\tat ");
    Stream.of(phrases).forEach(phrase -> assertThat(output).contains(phrase));
    return this;
  }

  /** The statements that the problems tell the user to run. */
  public List<String> remedies() {
    return Pattern.compile("[Rr]un: ((?:[A-Z]{3,} [^;]+; ?)+)")
        .matcher(output)
        .results()
        .flatMap(remedy -> Stream.of(remedy.group(1).split("; ?")))
        .toList();
  }
}
