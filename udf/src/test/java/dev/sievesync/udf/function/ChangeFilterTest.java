package dev.sievesync.udf.function;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sievesync.udf.change.Change;
import dev.sievesync.udf.filter.RowFilter;
import dev.sievesync.udf.row.Row;
import java.sql.SQLException;
import java.util.List;
import org.junit.jupiter.api.Test;

class ChangeFilterTest {
  /** {@code n > 10} over rows of id and n. */
  private static final class Above10 implements RowFilter.Evaluator {
    @Override
    public boolean[] test(List<Row> rows) {
      boolean[] passes = new boolean[rows.size()];
      for (int i = 0; i < passes.length; i++) {
        passes[i] = rows.get(i).text(1) != null && Integer.parseInt(rows.get(i).text(1)) > 10;
      }
      return passes;
    }

    @Override
    public void close() {}
  }

  @Test
  void rowsEnterLeaveOrStayOut() throws SQLException {
    List<Change> changes =
        List.of(
            update(1, "20", "5"),
            update(2, "5", "20"),
            update(3, "20", null),
            update(4, "5", "6"),
            Change.upsert(5, Row.ofText("5", "1")));

    assertThat(ChangeFilter.apply(new Above10(), changes))
        .containsExactly(
            Change.delete(1, Row.ofText("1", "20")),
            Change.upsert(2, Row.ofText("2", "20")),
            Change.delete(3, Row.ofText("3", "20")));
  }

  @Test
  void aRowWhoseOldValuesAreUnknownIsDeletedInCaseItWasIn() throws SQLException {
    Row key = Row.ofText("1", null);

    assertThat(
            ChangeFilter.apply(
                new Above10(),
                List.of(new Change(1, key, false, Row.ofText("1", "5")), Change.delete(2, key))))
        .containsExactly(Change.delete(1, key), Change.delete(2, key));
  }

  private static Change update(int id, String from, String to) {
    return new Change(id, Row.ofText("" + id, from), true, Row.ofText("" + id, to));
  }
}
