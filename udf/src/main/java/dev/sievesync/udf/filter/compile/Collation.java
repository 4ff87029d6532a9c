package dev.sievesync.udf.filter.compile;

import java.io.Serializable;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * How a column's text compares.
 *
 * @param weights null where each character weighs its code point
 */
public record Collation(@Nullable Weights weights, Padding padding, Reach reach)
    implements Serializable {

  /** What trailing spaces mean to a comparison. LIKE always sees them. */
  public enum Padding {
    SIGNIFICANT,
    /** The shorter text is filled up with spaces, so it sorts after one that goes on with a tab. */
    FILLED,
    /** They are cut off. */
    TRIMMED
  }

  /** How much of the source's behaviour this describes. */
  public enum Reach {
    EQUALITY,
    ORDER
  }

  static int[] codePoints(String text) {
    int[] codePoints = new int[text.codePointCount(0, text.length())];
    for (int i = 0, at = 0; i < codePoints.length; at += Character.charCount(codePoints[i++])) {
      codePoints[i] = text.codePointAt(at);
    }
    return codePoints;
  }

  /** The characters that count. */
  int[] trim(int[] codePoints) {
    int end = codePoints.length;
    while (padding == Padding.TRIMMED && end > 0 && codePoints[end - 1] == ' ') {
      end--;
    }
    return end == codePoints.length ? codePoints : Arrays.copyOf(codePoints, end);
  }

  int[] key(int[] codePoints) {
    return weights == null ? trim(codePoints) : weights.of(trim(codePoints));
  }

  /** Orders {@link #key}s. */
  Peers.Order<int[]> order() {
    if (padding != Padding.FILLED) {
      return Arrays::compare;
    }
    int space = key(new int[] {' '})[0];
    return (left, right) -> {
      for (int i = 0; i < Math.max(left.length, right.length); i++) {
        int difference =
            (i < left.length ? left[i] : space) - (i < right.length ? right[i] : space);
        if (difference != 0) {
          return difference;
        }
      }
      return 0;
    };
  }

  boolean sameCharacter(int one, int other) {
    return one == other || (weights != null && weights.same(one, other));
  }
}
