package dev.sievesync.udf.problem;

import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Collects problems, so that the user sees all of them at once. */
public final class Problems {
  private final Set<String> found = new LinkedHashSet<>();
  private final Set<String> urgent = new LinkedHashSet<>();
  private final List<BadInputException> failures = new ArrayList<>();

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
    if (refusal.getCause() != null) {
      failures.add(refusal);
    }
  }

  public void addAll(Problems others) {
    found.addAll(others.found);
    urgent.addAll(others.urgent);
    failures.addAll(others.failures);
  }

  public List<String> list() {
    return Stream.concat(urgent.stream(), found.stream()).distinct().toList();
  }

  /** The refusals that have a cause, such as a server's failure. */
  public List<BadInputException> failures() {
    return List.copyOf(failures);
  }

  public boolean isEmpty() {
    return found.isEmpty();
  }

  public void throwIfAny() {
    if (!found.isEmpty()) {
      throw new BadInputException(list(), failures.isEmpty() ? null : failures.get(0).getCause());
    }
  }
}
