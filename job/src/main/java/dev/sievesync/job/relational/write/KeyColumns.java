package dev.sievesync.job.relational.write;

import dev.sievesync.job.relational.plan.Target;
import dev.sievesync.udf.objects.Route;
import dev.sievesync.udf.row.Column;
import java.util.List;
import java.util.stream.IntStream;

/** A destination table's key as the first columns of a bookkeeping table. */
final class KeyColumns {
  private KeyColumns() {}

  static String name(int index) {
    return "key" + index;
  }

  /** With the destination's types, so that the bookkeeping compares keys as the table does. */
  static List<Column> of(Target target) {
    return numbered(target.key().stream().map(target::column).toList());
  }

  /** With the source's types, in which a route's rows are formatted. */
  static List<Column> of(Route route) {
    return numbered(route.keyColumns());
  }

  static List<Integer> indexes(Route route) {
    return IntStream.range(0, route.key().size()).boxed().toList();
  }

  private static List<Column> numbered(List<Column> key) {
    return IntStream.range(0, key.size())
        .mapToObj(i -> new Column(name(i), key.get(i).type(), false))
        .toList();
  }
}
