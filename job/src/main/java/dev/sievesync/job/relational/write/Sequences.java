package dev.sievesync.job.relational.write;

import dev.sievesync.job.engine.destination.Counters;
import dev.sievesync.job.engine.destination.TableDesigner;
import dev.sievesync.job.engine.jdbc.Failures;
import dev.sievesync.job.relational.plan.Flow;
import dev.sievesync.job.relational.plan.OwnTable;
import dev.sievesync.job.relational.plan.Target;
import dev.sievesync.udf.row.Column;
import dev.sievesync.udf.row.Kind;
import java.sql.SQLException;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/** Makes the destination ready for cut-over: no counter will yield a key that was copied. */
public final class Sequences {
  private Sequences() {}

  /**
   * Moves each written column's counter past its values, after giving the job's own tables the
   * counters that they could not be created with. It may be repeated.
   *
   * @param designer whose connection is untimed and in auto-commit mode
   */
  public static void advance(Flow flow, Collection<Target> targets, TableDesigner designer)
      throws SQLException {
    for (Target target : targets) {
      try {
        advance(designer, target, new OwnTable(designer, flow.job(), target.name()));
      } catch (SQLException e) {
        throw Failures.about(
            target.name()
                + ": the rows are in place, but the table's sequence or auto-increment is not past"
                + " them. Let the user read and update the sequence, or alter the table, and run"
                + " again. The server said",
            e);
      }
    }
  }

  private static void advance(TableDesigner designer, Target target, OwnTable own)
      throws SQLException {
    Counters counters = designer.counters();
    List<String> counting = counters.of(target.name());
    for (Column column :
        counters.possible(OwnTable.withCounters(target.columns(), target.feeds()))) {
      if (!counting.contains(column.name()) && own.exists()) {
        counters.add(target.name(), column);
        counting = counters.of(target.name());
      }
    }
    Set<String> numbers =
        target.columns().stream()
            .filter(
                column ->
                    column.type().kind() == Kind.INTEGER || column.type().kind() == Kind.DECIMAL)
            .map(column -> designer.foldColumnName(column.name()))
            .collect(Collectors.toSet());
    for (String column : counting) {
      if (numbers.contains(designer.foldColumnName(column))) {
        counters.advance(target.name(), column);
      }
    }
  }
}
