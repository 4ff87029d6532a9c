package dev.sievesync.udf.filter.compile;

import java.math.BigDecimal;
import java.math.RoundingMode;

/** Exact arithmetic. A row on which it might overflow or be rounded is left to the source. */
enum Arithmetic {
  ADD,
  SUBTRACT,
  MULTIPLY,
  /** Rounded toward zero. */
  QUOTIENT,
  /** With the sign of the dividend. */
  REMAINDER;

  private static final int DIGITS_OF_ANY_LONG = 18;

  Value<BigDecimal> of(Value<BigDecimal> left, Value<BigDecimal> right, Width width) {
    return row -> {
      BigDecimal one = left.of(row);
      BigDecimal other = right.of(row);
      if (one == null || other == null) {
        return null;
      }
      NotExact.unless(Width.DECIMAL.holds(one) && Width.DECIMAL.holds(other));
      BigDecimal result = apply(one, other);
      NotExact.unless(width.holds(result));
      // A decimal remainder can be a minus zero, which one source takes to be below zero.
      boolean minusZero = this == REMAINDER && result.signum() == 0 && one.signum() < 0;
      NotExact.unless(!minusZero || width.isInteger());
      return result;
    };
  }

  private BigDecimal apply(BigDecimal one, BigDecimal other) {
    return switch (this) {
      case ADD -> one.add(other);
      case SUBTRACT -> one.subtract(other);
      case MULTIPLY -> one.multiply(other);
      case QUOTIENT -> one.divide(other, 0, RoundingMode.DOWN);
      // Sharding takes this on every row, and BigDecimal's own is a long division.
      case REMAINDER ->
          isLong(one) && isLong(other)
              ? BigDecimal.valueOf(one.longValue() % other.longValue())
              : one.remainder(other);
    };
  }

  private static boolean isLong(BigDecimal number) {
    return number.scale() == 0 && number.precision() <= DIGITS_OF_ANY_LONG;
  }
}
