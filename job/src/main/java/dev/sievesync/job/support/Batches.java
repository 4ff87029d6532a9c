package dev.sievesync.job.support;

import java.util.List;
import java.util.stream.IntStream;

/** Cuts a list that would make too long a statement. */
public final class Batches {
  private Batches() {}

  public static <T> List<List<T>> of(List<T> all, int size) {
    return IntStream.iterate(
            0, from -> from < all.size(), from -> from + Math.min(size, all.size()))
        .mapToObj(from -> all.subList(from, from + Math.min(size, all.size() - from)))
        .toList();
  }
}
