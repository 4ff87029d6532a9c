package dev.sievesync.udf.filter.compile;

import java.io.Serializable;
import java.util.Arrays;
import java.util.List;

/** A collation's weights for each character, for collations that weigh characters one by one. */
public final class Weights implements Serializable {
  /** The one code point that stands for all beyond the Basic Multilingual Plane. */
  public static final int SUPPLEMENTARY = 0x10000;

  private static final long serialVersionUID = 1L;

  private final char[] weights;
  private final int[] starts = new int[SUPPLEMENTARY + 2];

  /** Takes the weights of each code point up to {@link #SUPPLEMENTARY}, one to a {@code char}. */
  public Weights(List<String> byCodePoint) {
    weights = String.join("", byCodePoint).toCharArray();
    for (int i = 0; i <= SUPPLEMENTARY; i++) {
      starts[i + 1] = starts[i] + byCodePoint.get(i).length();
    }
  }

  int[] of(int[] codePoints) {
    int length = 0;
    for (int codePoint : codePoints) {
      length += end(codePoint) - start(codePoint);
    }
    int[] key = new int[length];
    int filled = 0;
    for (int codePoint : codePoints) {
      for (int i = start(codePoint); i < end(codePoint); i++) {
        key[filled++] = weights[i];
      }
    }
    return key;
  }

  boolean same(int one, int other) {
    return Arrays.equals(weights, start(one), end(one), weights, start(other), end(other));
  }

  private int start(int codePoint) {
    return starts[Math.min(codePoint, SUPPLEMENTARY)];
  }

  private int end(int codePoint) {
    return starts[Math.min(codePoint, SUPPLEMENTARY) + 1];
  }
}
