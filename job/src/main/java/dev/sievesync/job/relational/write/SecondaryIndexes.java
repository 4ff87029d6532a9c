package dev.sievesync.job.relational.write;

import dev.sievesync.job.engine.destination.IndexDesigner;
import dev.sievesync.job.engine.destination.TableDesigner;
import dev.sievesync.job.engine.jdbc.Failures;
import dev.sievesync.job.engine.jdbc.Sql;
import dev.sievesync.job.relational.plan.Flow;
import dev.sievesync.job.relational.plan.IndexPlan;
import dev.sievesync.job.relational.plan.OwnTable;
import dev.sievesync.job.relational.plan.Target;
import dev.sievesync.udf.row.TableName;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Builds the sources' indexes, as plain ones, on the tables that the job made. */
public final class SecondaryIndexes {
  private static final Logger LOG = LoggerFactory.getLogger(SecondaryIndexes.class);

  private SecondaryIndexes() {}

  /**
   * Builds what is missing and drops what the sources no longer have, so it may be repeated. No row
   * depends on an index, so one that the destination refuses does not stop the job.
   *
   * @param connection the designer's, untimed and in auto-commit mode
   * @return what could not be done, which is also logged
   */
  public static List<String> build(
      Flow flow, Collection<Target> targets, TableDesigner designer, Connection connection)
      throws SQLException {
    IndexDesigner indexes = designer.indexes();
    List<String> failures = new ArrayList<>();
    for (Target target : targets) {
      TableName table = target.name();
      if (!new OwnTable(designer, flow.job(), table).exists()) {
        continue;
      }
      IndexPlan plan = new IndexPlan(indexes, target.feeds(), target.columns(), target.key());
      List<String> built = indexes.names(table);
      for (String name : built.stream().filter(plan::isOutdated).toList()) {
        attempt(connection, List.of(indexes.drop(table, name)))
            .ifPresent(
                cause ->
                    failures.add(
                        "%s: the index %s cannot be dropped: %s".formatted(table, name, cause)));
      }
      for (Map.Entry<String, IndexDesigner.Design> index : plan.indexes().entrySet()) {
        String name = index.getKey();
        if (!built.contains(name)) {
          Optional<String> cause =
              attempt(
                  connection,
                  Stream.concat(
                          index.getValue().prerequisites().stream(),
                          Stream.of(indexes.create(table, name, index.getValue().definition())))
                      .toList());
          // Another flow, or the session of a run that was killed, may have built it meanwhile.
          if (cause.isPresent() && !indexes.names(table).contains(name)) {
            failures.add(
                "%s: the index %s cannot be built: %s".formatted(table, name, cause.get()));
          }
        }
      }
    }
    failures.forEach(LOG::warn);
    return failures;
  }

  /**
   * For a row that the destination refused: drops the job's indexes that may be why, and tells
   * whether there were any. The next copy or cut-over builds again those that the source still has.
   *
   * @param connection one whose transaction was just rolled back; the drops are committed
   */
  static boolean giveWay(Flow flow, Target target, Connection connection) throws SQLException {
    TableDesigner designer = flow.destination().designer(connection);
    IndexDesigner indexes = designer.indexes();
    IndexPlan plan = new IndexPlan(indexes, target.feeds(), target.columns(), target.key());
    List<String> suspects =
        indexes.names(target.name()).stream()
            .filter(
                name ->
                    plan.isOutdated(name)
                        || Optional.ofNullable(plan.indexes().get(name))
                            .filter(IndexDesigner.Design::fallible)
                            .isPresent())
            .toList();
    for (String name : suspects) {
      LOG.warn(
          "{}: the index {} may have refused a row, and is dropped until the next copy or cut-over",
          target.name(),
          name);
      Sql.execute(connection, indexes.drop(target.name(), name));
    }
    connection.commit();
    return !suspects.isEmpty();
  }

  private static Optional<String> attempt(Connection connection, List<String> statements)
      throws SQLException {
    try {
      Sql.execute(connection, statements.toArray(String[]::new));
      return Optional.empty();
    } catch (SQLException e) {
      if (Failures.mayPass(e)) {
        throw e;
      }
      return Optional.of(Failures.serverMessage(e));
    }
  }
}
