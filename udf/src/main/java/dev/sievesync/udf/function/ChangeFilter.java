package dev.sievesync.udf.function;

import dev.sievesync.udf.change.Change;
import dev.sievesync.udf.filter.RowFilter;
import dev.sievesync.udf.row.Row;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/** Turns the changes of a source table into those of its filtered slice. */
public final class ChangeFilter {
  private ChangeFilter() {}

  /**
   * A row that passes is upserted. One that does not is deleted, unless it is known not to have
   * passed before.
   *
   * @param evaluator null if every row passes
   */
  public static List<Change> apply(RowFilter.@Nullable Evaluator evaluator, List<Change> changes)
      throws SQLException {
    boolean[] stays = judge(evaluator, changes, i -> changes.get(i).after());
    boolean[] leaves =
        judge(
            evaluator,
            changes,
            i -> !stays[i] && changes.get(i).beforeKnown() ? changes.get(i).before() : null);
    List<Change> result = new ArrayList<>(changes.size());
    for (int i = 0; i < changes.size(); i++) {
      Change change = changes.get(i);
      Row before = change.before();
      if (stays[i]) {
        result.add(Change.upsert(change.sequence(), change.row()));
      } else if (before != null && (leaves[i] || !change.beforeKnown())) {
        result.add(Change.delete(change.sequence(), before));
      }
    }
    return result;
  }

  /** For each change, whether {@code rowAt} gives a row that passes. */
  private static boolean[] judge(
      RowFilter.@Nullable Evaluator evaluator,
      List<Change> changes,
      IntFunction<@Nullable Row> rowAt)
      throws SQLException {
    boolean[] passes = new boolean[changes.size()];
    List<Row> rows = new ArrayList<>();
    for (int i = 0; i < passes.length; i++) {
      Row row = rowAt.apply(i);
      if (row != null) {
        passes[i] = true;
        rows.add(row);
      }
    }
    if (evaluator != null && !rows.isEmpty()) {
      boolean[] verdicts = evaluator.test(rows);
      for (int i = 0, next = 0; i < passes.length; i++) {
        if (passes[i]) {
          passes[i] = verdicts[next++];
        }
      }
    }
    return passes;
  }
}
