package dev.sievesync.job.relational.lifecycle;

import dev.sievesync.job.engine.destination.DestinationDatabase;
import dev.sievesync.job.engine.destination.TableDesigner;
import dev.sievesync.job.engine.jdbc.Errands;
import dev.sievesync.job.engine.jdbc.Sql;
import dev.sievesync.job.relational.ledger.KnownTablesStore;
import dev.sievesync.job.relational.ledger.Links;
import dev.sievesync.job.relational.plan.Flow;
import dev.sievesync.job.relational.plan.Plan;
import dev.sievesync.job.relational.plan.Target;
import dev.sievesync.job.relational.write.SecondaryIndexes;
import dev.sievesync.job.relational.write.Sequences;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.function.Consumer;

/** What is left to do for a whole job once a set-up or a run is over. Each can be repeated. */
public final class Wrapup {
  private Wrapup() {}

  /** Readies the destination to be written by an application. */
  public static void readyForCutOver(Plan plan, Consumer<String> notices) throws SQLException {
    // The user may have dropped tables since an earlier run finished the copy.
    boolean finished = plan.history().differences().isFinished(plan.flows());
    for (Flow flow : plan.flows()) {
      List<Target> targets =
          flow.targets().values().stream().filter(target -> !finished || target.exists()).toList();
      try (Connection connection = Sql.untimed(flow.destination().connect())) {
        TableDesigner designer = flow.destination().designer(connection);
        SecondaryIndexes.build(flow, targets, designer, connection).forEach(notices);
        Sequences.advance(flow, targets, designer, connection).forEach(notices);
        Sequences.bringStandalone(flow, designer, connection).forEach(notices);
      }
    }
  }

  public static void recordKnownTables(Plan plan) throws SQLException {
    for (List<Flow> flows : plan.flowsByDestination()) {
      DestinationDatabase destination = flows.get(0).destination();
      Errands.run(
          destination,
          connection ->
              new KnownTablesStore(destination, connection, plan.job().name()).write(plan.known()));
    }
  }

  /** A job that has finished its copy is no part of any chain of jobs. */
  public static void forgetLinks(Plan plan) throws SQLException {
    for (Flow flow : plan.flows()) {
      try (Connection connection = flow.destination().connect()) {
        Links.prepare(flow.destination(), connection, flow.job());
        Links.NONE.write(flow.destination(), connection, flow.job(), flow.name());
      }
    }
  }
}
