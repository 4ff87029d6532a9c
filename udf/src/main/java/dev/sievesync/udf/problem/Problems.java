package dev.sievesync.udf.problem;

import java.util.LinkedHashSet;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Collects problems, so that the user sees all of them at once. */
public final class Problems {
  private final Set<String> found = new LinkedHashSet<>();
  private final Set<String> urgent = new LinkedHashSet<>();
  private @Nullable Throwable firstCause;

  public void add(String problem) {
    found.add(problem);
  }

  /** For harm that is being done now, which is told before the rest. */
  public void addUrgent(String problem) {
    urgent.add(problem);
    found.add(problem);
  }

  /** Runs a step and keeps what it refuses, so that later steps still run. */
  public <T> Optional<T> attempt(Supplier<T> step) {
    try {
      return Optional.of(step.get());
    } catch (BadInputException e) {
      keep(e);
      return Optional.empty();
    }
  }

  public void check(Runnable step) {
    try {
      step.run();
    } catch (BadInputException e) {
      keep(e);
    }
  }

  private void keep(BadInputException refusal) {
    found.addAll(refusal.problems());
    if (firstCause == null) {
      firstCause = refusal.getCause();
    }
  }

  public boolean isEmpty() {
    return found.isEmpty();
  }

  public void throwIfAny() {
    if (!found.isEmpty()) {
      throw new BadInputException(
          Stream.concat(urgent.stream(), found.stream()).distinct().toList(), firstCause);
    }
  }
}
