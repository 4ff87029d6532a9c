package dev.sievesync.udf.filter.compile;

import java.io.Serializable;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;

/** The operands of one comparison, brought to one type. The first is the one being tested. */
record Peers<T>(List<Value<T>> values, Order<T> order) {
  /** A comparator that can travel in a job graph. */
  interface Order<T> extends Comparator<T>, Serializable {}

  /** What a comparison needs to know of its operands. */
  enum Use {
    EQUALITY,
    ORDER,
    MEMBERSHIP
  }

  static <T extends Comparable<T>> Peers<T> inNaturalOrder(List<Value<T>> values) {
    return new Peers<>(values, (left, right) -> left.compareTo(right));
  }

  /** Compares the first value with the one at {@code index}. */
  Value<Boolean> compare(String operator, int index) {
    Value<T> left = values.get(0);
    Value<T> right = values.get(index);
    Order<T> comparator = order;
    boolean less = operator.startsWith("<");
    boolean equal = operator.endsWith("=");
    boolean greater = operator.contains(">");
    return row -> {
      T one = left.of(row);
      T other = right.of(row);
      if (one == null || other == null) {
        return null;
      }
      int sign = comparator.compare(one, other);
      return sign == 0 ? equal : sign < 0 ? less : greater;
    };
  }

  /** Equality under which NULL equals NULL. */
  Value<Boolean> same() {
    Value<T> left = values.get(0);
    Value<T> right = values.get(1);
    Order<T> comparator = order;
    return row -> {
      T one = left.of(row);
      T other = right.of(row);
      return (one == null || other == null)
          ? (one == null && other == null)
          : comparator.compare(one, other) == 0;
    };
  }

  Value<Boolean> membership() {
    Set<T> members = new TreeSet<>(order);
    List<Value<Boolean>> tests = new ArrayList<>();
    for (int i = 1; i < values.size(); i++) {
      if (values.get(i) instanceof Value.Constant<T> constant && constant.value() != null) {
        members.add(constant.value());
      } else {
        tests.add(compare("=", i));
      }
    }
    tests.add(0, values.get(0).map(members::contains));
    return Logic.any(tests);
  }

  Value<Boolean> isNull() {
    Value<T> tested = values.get(0);
    return row -> tested.of(row) == null;
  }
}
