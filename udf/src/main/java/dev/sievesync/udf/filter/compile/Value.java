package dev.sievesync.udf.filter.compile;

import dev.sievesync.udf.row.Row;
import java.io.Serializable;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A compiled expression. Null is SQL's NULL, and so also a condition's "unknown". */
interface Value<T> extends Serializable {
  @Nullable T of(Row row);

  default <R> Value<R> map(Step<T, R> step) {
    return row -> {
      T value = of(row);
      return value == null ? null : step.apply(value);
    };
  }

  static <T> Value<T> firstNotNull(List<Value<T>> choices) {
    return row -> {
      for (Value<T> choice : choices) {
        T value = choice.of(row);
        if (value != null) {
          return value;
        }
      }
      return null;
    };
  }

  /** A function that can travel in a job graph. */
  interface Step<T, R> extends Serializable {
    R apply(T value);
  }

  /** A value that is the same for every row. */
  record Constant<T>(@Nullable T value) implements Value<T> {
    @Override
    public @Nullable T of(Row row) {
      return value;
    }

    @Override
    public <R> Value<R> map(Step<T, R> step) {
      return new Constant<R>(value == null ? null : step.apply(value));
    }
  }
}
