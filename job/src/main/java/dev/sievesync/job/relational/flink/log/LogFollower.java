package dev.sievesync.job.relational.flink.log;

import static java.util.Objects.requireNonNull;

import dev.sievesync.job.config.Consistency;
import dev.sievesync.job.engine.source.LogEvent;
import dev.sievesync.job.engine.source.LogPosition;
import dev.sievesync.job.engine.source.LogReader;
import dev.sievesync.job.engine.source.LoggedTable;
import dev.sievesync.job.relational.flink.FlowEvent;
import dev.sievesync.job.relational.ledger.Waits;
import dev.sievesync.job.relational.plan.Assignment;
import dev.sievesync.job.relational.plan.Flow;
import dev.sievesync.job.runtime.Handoff;
import dev.sievesync.udf.row.TableName;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Runs a flow's log reader under one plan, and emits its changes no faster than checkpoints take
 * them.
 */
final class LogFollower implements LogReader.Listener {
  /** So little that the changes are still in the processor's cache when they are passed on. */
  private static final long HANDOFF_BYTES = 2 << 20;

  private static final long LINGER_MILLIS = 50;

  private static final int QUIET_CHECKPOINTS_UNTIL_IDLE = 4;
  private static final Duration CLOSE_TIMEOUT = Duration.ofSeconds(10);

  /** The reading thread sets this up before it hands over the first event. */
  private record Opened(LogReader reader, ChangeEmitter emitter) {}

  private final Assignment plan;
  private final LogMemory memory;
  private final ReadAhead ahead;
  private final Resumption resumption;
  private final LogGauges gauges;
  private final Handoff<LogEvent> handoff;
  private volatile @Nullable Opened opened;
  private final CountDownLatch closed = new CountDownLatch(1);
  private @Nullable Thread thread;

  private final AtomicBoolean reindexed = new AtomicBoolean();

  /** Null until the first event, and with it the saved state, has passed the source's checks. */
  private @Nullable ChangeEmitter emitter;

  private int quietCheckpoints;

  LogFollower(Assignment plan, SyncSplit.Log split, LogGauges gauges, LogMemory memory) {
    this.plan = plan;
    this.memory = memory;
    this.ahead = new ReadAhead(memory.uncheckpointedBytes(), System::nanoTime);
    this.resumption = new Resumption(plan.flow(), plan.entry(), split);
    this.gauges = gauges;
    this.handoff = new Handoff<>(HANDOFF_BYTES, LINGER_MILLIS);
  }

  void start(Waits waits) {
    gauges.follow(plan, resumption.split().position(), waits);
    thread = handoff.produce("sievesync-log", this::read);
  }

  private void read() throws Exception {
    LogPosition from = plan.flow().log().locate(resumption.split().position());
    Flow followed = resumption.followable(from);
    List<LogPosition> since = resumption.since(followed);
    List<LoggedTable> tables = resumption.tables(followed, from);
    LogReader reader = followed.source().changeLog(followed.name(), tables).reader(from, since);
    opened =
        new Opened(
            reader,
            new ChangeEmitter(
                tables,
                new ChangeCounter(resumption.split(), tables, since),
                new ChangeRouter(plan.flow(), followed, resumption::isPastCopy),
                gauges,
                plan.flow().consistency() == Consistency.TRANSACTIONS
                    ? new TransactionCutter(memory.heldBytes())
                    : null));
    reader.run(this);
  }

  @Override
  public void accept(LogEvent event) throws InterruptedException {
    handoff.add(event, event.heapBytes());
    if (event instanceof LogEvent.Halt) {
      closed.await();
      throw new InterruptedException("The reader was closed");
    }
  }

  @Override
  public boolean followsDdl() {
    return true;
  }

  @Override
  public void reindexed() {
    reindexed.set(true);
  }

  /** Whether the reader has met DDL on indexes since this was last asked. */
  boolean takeReindexed() {
    return reindexed.getAndSet(false);
  }

  /** The table at whose DDL the reader has just stopped, if it has. All before that is emitted. */
  Optional<TableName> takeHalt() {
    return Optional.ofNullable(emitter).flatMap(ChangeEmitter::takeHalt);
  }

  /**
   * It is in the ledger before the reader goes past it, so the table is copied whatever crashes.
   */
  @Override
  public void abandon(TableName table, String cause) throws SQLException {
    try (Connection connection = plan.flow().destination().connect()) {
      plan.flow().ledger(connection).states(plan.entry()).markStale(table, cause);
    }
  }

  /** Emitting nothing lets barriers pass, so the checkpoint that makes room is never held up. */
  void emit(Consumer<FlowEvent> output) {
    List<LogEvent> events = ahead.mayRead() ? handoff.drain() : List.of();
    if (events.isEmpty()) {
      return;
    }
    emitter = requireNonNull(opened).emitter();
    emitter.emit(events, output);
    ahead.emitted(emitter.emittedBytes());
    if (!ahead.isEmpty()) {
      quietCheckpoints = 0;
    }
  }

  /** Whether all before a goal is emitted. */
  boolean reaches(LogPosition goal) {
    return emitter != null && emitter.reaches(goal, plan.entry().generation());
  }

  boolean isIdle() {
    return quietCheckpoints >= QUIET_CHECKPOINTS_UNTIL_IDLE;
  }

  CompletableFuture<Void> available() {
    return ahead.mayRead() ? handoff.available() : ahead.changed();
  }

  /** Where another follower would have to go on. */
  SyncSplit.Log split() {
    return emitter == null ? resumption.split() : emitter.split(plan.entry().generation());
  }

  SyncSplit.Log snapshot(long checkpoint) {
    SyncSplit.Log split = split();
    gauges.lag().snapshot(checkpoint);
    ahead.snapshot(checkpoint, split.position());
    return split;
  }

  /** The checkpoint holds the changes that are not yet committed, so the source may let them go. */
  void checkpointCompleted(long checkpoint) {
    gauges.lag().completed(checkpoint);
    boolean quiet = ahead.isEmpty();
    ReadAhead.Mark mark = ahead.completed(checkpoint).orElse(null);
    if (mark == null) {
      return;
    }
    Optional.ofNullable(opened).ifPresent(open -> open.reader().acknowledge(mark.position()));
    if (quiet && ++quietCheckpoints == QUIET_CHECKPOINTS_UNTIL_IDLE) {
      // Has the task poll once more.
      handoff.available().complete(null);
    }
    gauges.checkpointed(mark.position(), mark.emittedBytes());
  }

  void close() throws InterruptedException {
    // A reader that starts after this ends at its first event.
    handoff.close();

    Optional.ofNullable(opened).ifPresent(open -> open.reader().stop());
    closed.countDown();
    if (thread != null) {
      thread.interrupt();
      thread.join(CLOSE_TIMEOUT.toMillis());
    }
  }
}
