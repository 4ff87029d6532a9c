package dev.sievesync.udf.filter.compile;

import java.io.Serializable;
import java.math.BigDecimal;

/**
 * The range in which a source calculates an exact number. A result outside it is left to the
 * source, so erring on the narrow side is safe.
 *
 * @param bits 0 for a decimal
 */
record Width(int bits, boolean unsigned) implements Serializable {
  static final Width DECIMAL = new Width(0, false);

  /** Of an integer that may be unsigned or a decimal to the source, such as a very long literal. */
  static final Width UNKNOWN = new Width(-1, false);

  /** Within these, no source rounds a decimal sum, product or remainder. */
  private static final int MOST_DIGITS = 60;

  private static final int MOST_FRACTION_DIGITS = 30;

  boolean isInteger() {
    return bits > 0;
  }

  Width with(Width other) {
    if (equals(UNKNOWN) || other.equals(UNKNOWN)) {
      return UNKNOWN;
    }
    return isInteger() && other.isInteger()
        ? new Width(Math.max(bits, other.bits), unsigned || other.unsigned)
        : DECIMAL;
  }

  boolean holds(BigDecimal number) {
    if (!isInteger()) {
      return number.scale() <= MOST_FRACTION_DIGITS
          && Math.max(number.precision(), number.precision() - number.scale()) <= MOST_DIGITS;
    }
    // The top bit stays unused even when unsigned, since a setting can make a difference signed.
    return number.toBigInteger().bitLength() < bits && !(unsigned && number.signum() < 0);
  }
}
