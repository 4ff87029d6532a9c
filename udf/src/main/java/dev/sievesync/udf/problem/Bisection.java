package dev.sievesync.udf.problem;

import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;

/** Finds the items that fail alone, where a server only says that a batch has failed. */
public final class Bisection {
  /** Halving would take two trials an item where all of them fail. This takes little over one. */
  private static final int PARTS = 8;

  /** Tries some items, and leaves nothing behind. */
  public interface Trial<T> {
    boolean fails(List<T> items) throws SQLException;
  }

  private Bisection() {}

  public static <T> List<T> failing(List<T> items, Trial<T> trial) throws SQLException {
    if (items.isEmpty() || !trial.fails(items)) {
      return List.of();
    }
    if (items.size() == 1) {
      return items;
    }
    List<T> found = new ArrayList<>();
    int step = items.size() <= 2 * PARTS ? 1 : (items.size() + PARTS - 1) / PARTS;
    for (int from = 0; from < items.size(); from += step) {
      found.addAll(failing(items.subList(from, Math.min(from + step, items.size())), trial));
    }
    return found;
  }
}
