package dev.sievesync.job.relational.flink.log;

import static java.util.Objects.requireNonNull;

import dev.sievesync.job.engine.jdbc.Failures;
import dev.sievesync.job.relational.flink.FlowEvent;
import dev.sievesync.job.relational.ledger.Waits;
import dev.sievesync.job.relational.lifecycle.Briefing;
import dev.sievesync.job.relational.lifecycle.Readers;
import dev.sievesync.job.relational.plan.Assignment;
import dev.sievesync.job.runtime.FlinkOptions;
import dev.sievesync.udf.change.ChangeBatch;
import dev.sievesync.udf.problem.PlanOutdatedException;
import dev.sievesync.udf.row.TableName;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.apache.flink.api.connector.source.ReaderOutput;
import org.apache.flink.api.connector.source.SourceEvent;
import org.apache.flink.api.connector.source.SourceReader;
import org.apache.flink.api.connector.source.SourceReaderContext;
import org.apache.flink.core.io.InputStatus;
import org.apache.flink.util.ExceptionUtils;
import org.apache.flink.util.IOUtils;
import org.apache.flink.util.SerializedThrowable;
import org.jspecify.annotations.Nullable;

/**
 * Follows the log under the latest plan. For a new plan it stops between two changes, sends the
 * plan down every lane, and reads on from the same position, so no restart is needed.
 */
final class SyncReader implements SourceReader<FlowEvent, SyncSplit> {
  private static final int MOST_HALTS_AT_ONE_PLACE = 10;

  private final SourceReaderContext context;
  private final RangeScheduler ranges;
  private final LogGauges gauges;
  private final LogMemory memory;

  /** Each builds on the one before it, so none can be left out. */
  private final List<Messages.Plan> unsent = new ArrayList<>();

  private @Nullable Assignment plan;
  private Briefing.@Nullable Goal goal;

  /**
   * Where the follower starts; null in a job that only copies. A running follower has the later
   * position.
   */
  private SyncSplit.@Nullable Log log;

  private @Nullable LogFollower follower;
  private @Nullable Waits waits;

  /** The first checkpoint that was taken under the present plan. */
  private long planCheckpoint = Long.MAX_VALUE;

  private Readers.Progress progress = Readers.Progress.NONE;
  private List<Object> lastHalt = List.of();
  private int halts;
  private boolean idle;
  private boolean dismissed;
  private CompletableFuture<Void> wakeUp = new CompletableFuture<>();

  SyncReader(SourceReaderContext context) {
    this.context = context;
    this.ranges =
        new RangeScheduler(
            notice -> context.sendSourceEventToCoordinator(new Messages.Notice(notice)));
    this.gauges = new LogGauges(context.metricGroup());
    this.memory =
        LogMemory.of(
            Runtime.getRuntime().maxMemory(),
            context.getConfiguration().get(FlinkOptions.EMBEDDED));
  }

  @Override
  public void start() {}

  @Override
  public void addSplits(List<SyncSplit> splits) {
    for (SyncSplit split : splits) {
      if (split instanceof SyncSplit.Bundle bundle) {
        addSplits(bundle.splits());
      } else if (split instanceof SyncSplit.Log held) {
        log = held;
      } else if (split instanceof SyncSplit.Range range) {
        ranges.restore(range);
      }
    }
  }

  @Override
  public void handleSourceEvents(SourceEvent event) {
    if (event instanceof Messages.Plan next) {
      unsent.add(next);
      goal = null;
    } else if (event instanceof Messages.Goal next) {
      goal = next.goal();
    }
    wakeUp.complete(null);
  }

  @Override
  public void notifyNoMoreSplits() {
    dismissed = true;
    wakeUp.complete(null);
  }

  @Override
  public InputStatus pollNext(ReaderOutput<FlowEvent> output) throws Exception {
    try {
      return poll(output);
    } catch (RuntimeException e) {
      RuntimeException failure = plan == null ? e : plan.flow().runs().recordIfFinal(e);
      if (Failures.forbidsRestart(failure)) {
        // Flink learns why a task has failed only once that is closed. If a message to the reader
        // bounces meanwhile, it takes that for the cause, and restarts the job again and again.
        context.sendSourceEventToCoordinator(new Messages.Failed(new SerializedThrowable(failure)));
      }
      throw failure;
    }
  }

  private InputStatus poll(ReaderOutput<FlowEvent> output) throws Exception {
    if (wakeUp.isDone()) {
      wakeUp = new CompletableFuture<>();
    }
    if (!unsent.isEmpty()) {
      adopt(output);
    }
    if (dismissed || (plan != null && log == null && goal != null)) {
      return InputStatus.END_OF_INPUT;
    }
    if (plan != null) {
      ranges.emit(plan, output::collect);
      follow(plan, output);
    }
    return InputStatus.NOTHING_AVAILABLE;
  }

  /** Passes each plan on, and reads under the last. */
  private void adopt(ReaderOutput<FlowEvent> output) throws Exception {
    List<FlowEvent.NewPlan> events = new ArrayList<>();
    for (Messages.Plan next : unsent) {
      FlowEvent.NewPlan event = new FlowEvent.NewPlan(0, next.serial(), next.packed());
      plan = event.unpack(plan);
      events.add(event);
    }
    unsent.clear();
    Assignment adopted = requireNonNull(plan);
    planCheckpoint = Long.MAX_VALUE;
    if (waits == null) {
      waits = adopted.flow().waits("reader");
    }
    // The log is opened while the writers take the plan up. Only a later poll emits from it.
    reopen(adopted);
    for (FlowEvent.NewPlan event : events) {
      for (int lane = 0; lane < ChangeBatch.LANES; lane++) {
        output.collect(event.down(lane));
      }
    }
    ranges.schedule(adopted, waits);
  }

  private void reopen(Assignment under) throws InterruptedException {
    if (follower != null) {
      log = follower.split();
      follower.close();
    }
    if (log != null) {
      follower = new LogFollower(under, log, gauges, memory.dividedAmong(under.flows()));
      follower.start(requireNonNull(waits));
    }
  }

  private void follow(Assignment under, ReaderOutput<FlowEvent> output)
      throws InterruptedException, SQLException {
    if (follower == null) {
      return;
    }
    try {
      follower.emit(output::collect);
    } catch (RuntimeException e) {
      if (ExceptionUtils.findThrowable(e, PlanOutdatedException.class).isEmpty()) {
        throw e;
      }
      // The log's reader could not get past a table that is stale now. The next leaves it out.
      reopen(under);
    }
    if (requireNonNull(follower).takeReindexed()) {
      context.sendSourceEventToCoordinator(new Messages.Reindexed());
    }
    Optional<TableName> halt = requireNonNull(follower).takeHalt();
    if (halt.isPresent()) {
      halt(under, halt.get());
    }
    LogFollower following = requireNonNull(follower);
    long reached = goal != null && following.reaches(goal.position()) ? goal.serial() : 0;
    if (goal != null) {
      ranges.forget();
    }
    gauges.goal(goal != null, reached != 0);
    report(new Readers.Progress(progress.plan(), reached));
    // Flink passes idleness on to every reader, and restarts the job if one has finished. So it is
    // sent from a poll, and not when a checkpoint completes, which also happens in a job that is
    // stopping. Only a job with one flow reports it, as it would slow the other flows' checkpoints.
    if (idle != (following.isIdle() && under.flows() == 1)) {
      idle = !idle;
      context.sendSourceEventToCoordinator(new Messages.Idle(idle));
    }
  }

  /** Asks for a plan that knows of some DDL, unless plans keep coming too late for it. */
  private void halt(Assignment under, TableName table) throws SQLException, InterruptedException {
    LogFollower halted = requireNonNull(follower);
    List<Object> place = List.of(table, halted.split().position().ordinal());
    halts = place.equals(lastHalt) ? halts + 1 : 1;
    lastHalt = place;
    if (halts <= MOST_HALTS_AT_ONE_PLACE) {
      context.sendSourceEventToCoordinator(new Messages.Halted(under.serial(), table));
    } else {
      halted.abandon(table, "the table was altered again and again, faster than the job plans");
      reopen(under);
    }
  }

  private void report(Readers.Progress now) {
    if (!now.equals(progress)) {
      progress = now;
      context.sendSourceEventToCoordinator(new Messages.Reached(now));
    }
  }

  @Override
  public CompletableFuture<Void> isAvailable() {
    return CompletableFuture.anyOf(
            wakeUp, ranges.available(), follower == null ? wakeUp : follower.available())
        .thenAccept(unused -> {});
  }

  @Override
  public List<SyncSplit> snapshotState(long checkpoint) {
    planCheckpoint = Math.min(planCheckpoint, checkpoint);
    List<SyncSplit> splits = new ArrayList<>(ranges.snapshot());
    if (log != null) {
      splits.add(follower != null ? follower.snapshot(checkpoint) : log);
    }
    return List.of(new SyncSplit.Bundle(splits));
  }

  @Override
  public void notifyCheckpointComplete(long checkpoint) {
    if (follower != null) {
      follower.checkpointCompleted(checkpoint);
    }
    if (plan != null && checkpoint >= planCheckpoint) {
      report(new Readers.Progress(plan.serial(), progress.goal()));
    }
  }

  @Override
  public void close() throws InterruptedException {
    ranges.close();
    gauges.close();
    IOUtils.closeQuietly(waits);
    if (follower != null) {
      follower.close();
    }
  }
}
