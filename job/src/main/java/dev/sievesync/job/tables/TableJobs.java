package dev.sievesync.job.tables;

import dev.sievesync.job.config.JobSpec;
import dev.sievesync.job.plan.Plan;
import dev.sievesync.job.plan.Planner;
import dev.sievesync.job.run.JobKind;
import java.io.PrintWriter;
import java.sql.SQLException;
import java.util.List;
import java.util.function.Consumer;

/** Jobs between relational databases. */
public final class TableJobs implements JobKind {
  @Override
  public void checkOffline(JobSpec job) {
    Planner.checkOffline(job);
  }

  @Override
  public Valid validate(JobSpec job) {
    return new Planned(Planner.plan(job));
  }

  @Override
  public void drop(JobSpec job, Consumer<String> removed, Runnable whileLocked)
      throws InterruptedException {
    Teardown.drop(job, removed, whileLocked);
  }

  private record Planned(Plan plan) implements Valid {
    @Override
    public List<String> summary() {
      return PlanPrinter.summary(plan);
    }

    @Override
    public void printPlan(PrintWriter out) {
      new PlanPrinter(out).print(plan);
    }

    @Override
    public Locked lock() throws SQLException, InterruptedException {
      return LockedTables.acquire(plan);
    }
  }
}
