package dev.sievesync.udf.problem;

import static java.util.stream.Collectors.joining;

import java.util.Collection;
import java.util.Comparator;
import java.util.Locale;
import java.util.Optional;
import org.apache.commons.text.similarity.LevenshteinDistance;

/** Finds the name that a user probably meant. */
public final class Suggestions {
  private static final int MOST_LISTED = 12;
  private static final LevenshteinDistance DISTANCE = new LevenshteinDistance(3);

  private Suggestions() {}

  /** A sentence that offers the nearest of {@code choices}, or lists them if none is near. */
  public static String forName(String typed, Collection<String> choices) {
    Optional<String> nearest =
        choices.stream()
            .filter(choice -> distance(typed, choice) >= 0)
            .min(Comparator.comparingInt(choice -> distance(typed, choice)));
    if (nearest.isPresent()) {
      return "Did you mean \"" + nearest.get() + "\"?";
    }
    if (choices.isEmpty()) {
      return "There are none to choose from.";
    }
    return choices.stream()
        .limit(MOST_LISTED)
        .collect(joining(", ", "Choose from: ", choices.size() > MOST_LISTED ? ", ..." : "."));
  }

  private static int distance(String a, String b) {
    return DISTANCE.apply(a.toLowerCase(Locale.ROOT), b.toLowerCase(Locale.ROOT));
  }
}
