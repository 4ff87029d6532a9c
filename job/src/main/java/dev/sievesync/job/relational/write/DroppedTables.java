package dev.sievesync.job.relational.write;

import dev.sievesync.job.engine.jdbc.Failures;
import dev.sievesync.job.relational.plan.Assignment;
import dev.sievesync.job.relational.plan.Flow;
import dev.sievesync.job.relational.plan.History;
import dev.sievesync.udf.objects.Route;
import dev.sievesync.udf.row.TableName;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Collection;
import java.util.Set;
import java.util.TreeSet;
import org.apache.flink.util.ExceptionUtils;

/** Tells whether a statement failed because its table was dropped at the destination. */
public final class DroppedTables {
  private DroppedTables() {}

  /** A user who may not read a table may not see it in the catalog either. */
  public static boolean mayExplain(Throwable failure) {
    return !Failures.mayPass(failure)
        && ExceptionUtils.findThrowable(failure, SQLException.class)
            .filter(cause -> !Failures.isDenied(cause) && !Failures.isAboutSession(cause))
            .isPresent();
  }

  /** Suspends those of the routes whose tables are gone, and returns their ids. */
  public static Set<String> suspend(
      Assignment plan, Collection<Route> routes, Connection connection) throws SQLException {
    Flow flow = plan.flow();
    Set<TableName> found =
        flow.destination()
            .catalog(connection)
            .describeAll(routes.stream().map(Route::target).distinct().toList())
            .keySet();
    Set<String> gone = new TreeSet<>();
    routes.stream()
        .filter(route -> !found.contains(route.target()))
        .forEach(route -> gone.add(route.id()));
    for (String route : gone) {
      flow.ledger(connection).states(plan.entry()).suspend(route, History.DROPPED);
    }
    return gone;
  }
}
