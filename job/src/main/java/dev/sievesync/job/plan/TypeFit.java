package dev.sievesync.job.plan;

import dev.sievesync.udf.row.ColumnType;
import dev.sievesync.udf.row.Kind;
import java.math.BigInteger;
import java.util.Set;

/** Compares two types of one engine. */
final class TypeFit {
  private static final Set<String> PADDED = Set.of("char", "bpchar", "binary");
  private static final Set<String> ANY_CHARACTER = Set.of("", "utf8mb4");

  private TypeFit() {}

  /**
   * Whether a column of type {@code have} gives back unchanged every value of type {@code need}.
   */
  static boolean holds(ColumnType have, ColumnType need) {
    if (!have.charset().equals(need.charset())
        && !ANY_CHARACTER.contains(have.charset())
        && !need.charset().equals("ascii")) {
      return false;
    }
    if (have.declaration().equals(need.declaration())) {
      return have.labels().containsAll(need.labels());
    }
    if (have.kind() == Kind.DECIMAL && need.kind() == Kind.INTEGER) {
      return have.size() - have.scale()
          >= BigInteger.ONE.shiftLeft((int) need.size()).toString().length();
    }
    if (have.kind() != need.kind()) {
      return false;
    }
    return switch (need.kind()) {
      case INTEGER ->
          !have.name().equals("year")
              && (have.unsigned() == need.unsigned()
                  ? have.size() >= need.size()
                  : need.unsigned() && have.size() > need.size());
      case DECIMAL ->
          have.size() == ColumnType.UNBOUNDED
              || (have.scale() >= need.scale()
                  && have.size() - have.scale() >= need.size() - need.scale());
      case TEXT, BINARY ->
          have.size() >= need.size()
              && (!PADDED.contains(have.name())
                  || (have.name().equals(need.name()) && have.size() == need.size()));
      case ENUM -> have.labels().containsAll(need.labels());
      case TIME, DURATION, DATETIME, INSTANT -> have.scale() >= need.scale();
      case BITS -> have.size() == need.size();
      case BOOLEAN, DATE, UUID -> true;
      case FLOAT, DOUBLE -> !have.declaration().contains("(");
      case SET, JSON, OTHER -> false;
    };
  }
}
