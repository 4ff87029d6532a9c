package dev.sievesync.job.support;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.apache.flink.util.IOUtils;
import org.apache.flink.util.concurrent.ExecutorThreadFactory;
import org.apache.flink.util.function.ThrowingConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Runs tasks that each belong to a table, the smallest table's first. Quick tasks run one at a
 * time. Once every running task has taken a second, another table's starts beside them, so that no
 * table waits for a slow or blocked one.
 *
 * @param <W> what a task works with, such as connections. It is kept for the next task.
 */
public final class WorkerPool<W extends WorkerPool.Worker> implements AutoCloseable {
  private static final long SLOW_NANOS = TimeUnit.SECONDS.toNanos(1);
  private static final long TICK_MILLIS = 250;

  /** Opens its connections on first use. */
  public interface Worker extends AutoCloseable {
    /** Makes the task under way fail. Any thread may call it. */
    void abort();
  }

  /** One table's tasks run one after another, in the order in which they came. */
  public record Task<W>(Object table, long size, ThrowingConsumer<W, Exception> work) {}

  private final class Run {
    final long started = System.nanoTime();
    final W worker = idle.isEmpty() ? workers.get() : idle.pop();
    final CountDownLatch ended = new CountDownLatch(1);
    @Nullable Thread thread;
    boolean cancelled;
  }

  private final int mostRunning;
  private final Supplier<W> workers;
  private final Consumer<Throwable> failed;
  private final ScheduledExecutorService timer;
  private final ExecutorService threads;
  private final List<Task<W>> queue = new ArrayList<>();
  private final Map<Object, Run> running = new HashMap<>();
  private final Deque<W> idle = new ArrayDeque<>();

  /** {@code failed} is told what a task throws, unless that was cancelled. */
  @SuppressWarnings("FutureReturnValueIgnored") // The tick throws nothing.
  public WorkerPool(String name, int mostRunning, Supplier<W> workers, Consumer<Throwable> failed) {
    this.mostRunning = mostRunning;
    this.workers = workers;
    this.failed = failed;
    this.threads = Executors.newCachedThreadPool(new ExecutorThreadFactory(name));
    this.timer = Executors.newSingleThreadScheduledExecutor(new ExecutorThreadFactory(name));
    timer.scheduleWithFixedDelay(this::tick, TICK_MILLIS, TICK_MILLIS, TimeUnit.MILLISECONDS);
  }

  public synchronized void submit(Task<W> task) {
    queue.add(task);
    dispatch();
  }

  /** Whether a task of the table is queued or running. */
  public synchronized boolean has(Object table) {
    return running.containsKey(table)
        || queue.stream().anyMatch(task -> task.table().equals(table));
  }

  private synchronized void tick() {
    dispatch();
    if (running.isEmpty()) {
      IOUtils.closeAllQuietly(idle);
      idle.clear();
    }
  }

  private void dispatch() {
    long now = System.nanoTime();
    if (threads.isShutdown()
        || running.size() >= mostRunning
        || running.values().stream().anyMatch(run -> now - run.started < SLOW_NANOS)) {
      return;
    }
    queue.stream()
        .filter(task -> !running.containsKey(task.table()))
        .min(Comparator.comparingLong(Task::size))
        .ifPresent(
            task -> {
              queue.remove(task);
              Run run = new Run();
              running.put(task.table(), run);
              threads.execute(() -> run(task, run));
            });
  }

  private void run(Task<W> task, Run run) {
    Throwable failure = null;
    try {
      if (begin(run)) {
        task.work().accept(run.worker);
      }
    } catch (Exception | Error e) {
      failure = e;
    }
    boolean cancelled;
    synchronized (this) {
      cancelled = run.cancelled;
      run.thread = null;
      running.remove(task.table());
      if (failure == null && !cancelled) {
        idle.push(run.worker);
        dispatch();
      }
    }
    if (failure != null || cancelled) {
      IOUtils.closeQuietly(run.worker);
    }
    run.ended.countDown();
    if (failure != null && !cancelled) {
      failed.accept(failure);
    }
  }

  private synchronized boolean begin(Run run) {
    run.thread = Thread.currentThread();
    return !run.cancelled;
  }

  /** Drops some tables' tasks, and returns what to wait on for the running ones to end. */
  public synchronized List<CountDownLatch> cancel(Predicate<Object> tables) {
    queue.removeIf(task -> tables.test(task.table()));
    List<CountDownLatch> ends = new ArrayList<>();
    running.forEach(
        (table, run) -> {
          if (tables.test(table)) {
            run.cancelled = true;
            Optional.ofNullable(run.thread).ifPresent(Thread::interrupt);
            run.worker.abort();
            ends.add(run.ended);
          }
        });
    return ends;
  }

  @Override
  public synchronized void close() {
    timer.shutdownNow();
    threads.shutdown();
    cancel(table -> true);
    IOUtils.closeAllQuietly(idle);
    idle.clear();
  }
}
