package dev.sievesync.udf.problem;

import java.util.List;

/** A mistake in the job or a failed check. Each problem names the object, cause and remedy. */
public final class BadInputException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  private final List<String> problems;

  public BadInputException(String problem) {
    this(List.of(problem));
  }

  public BadInputException(List<String> problems) {
    super(String.join("\n", problems));
    this.problems = List.copyOf(problems);
  }

  public List<String> problems() {
    return problems;
  }
}
