package dev.sievesync.udf.filter.compile;

import java.util.List;

/** SQL's logic of three values. */
final class Logic {
  private Logic() {}

  static Value<Boolean> not(Value<Boolean> test) {
    return test.map(holds -> !holds);
  }

  static Value<Boolean> all(List<Value<Boolean>> tests) {
    return decidedBy(false, tests);
  }

  static Value<Boolean> any(List<Value<Boolean>> tests) {
    return decidedBy(true, tests);
  }

  private static Value<Boolean> decidedBy(boolean decisive, List<Value<Boolean>> tests) {
    return row -> {
      boolean unknown = false;
      for (Value<Boolean> test : tests) {
        Boolean holds = test.of(row);
        if (holds == null) {
          unknown = true;
        } else if (holds == decisive) {
          return decisive;
        }
      }
      return unknown ? null : Boolean.valueOf(!decisive);
    };
  }
}
