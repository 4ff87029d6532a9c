package dev.sievesync.job.support;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sievesync.job.testing.Patience;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.Semaphore;
import org.apache.flink.util.function.ThrowingConsumer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(60)
class WorkerPoolTest {
  private final BlockingQueue<String> started = new LinkedBlockingQueue<>();
  private final BlockingQueue<Throwable> failures = new LinkedBlockingQueue<>();
  private final List<FakeWorker> workers = new CopyOnWriteArrayList<>();
  private WorkerPool<FakeWorker> pool;

  /** Like a connection, it ignores an interrupt and ends a wait only when it is aborted. */
  private final class FakeWorker implements WorkerPool.Worker {
    final Semaphore aborted = new Semaphore(0);
    volatile boolean closed;

    FakeWorker() {
      workers.add(this);
    }

    @Override
    public void abort() {
      aborted.release();
    }

    @Override
    public void close() {
      closed = true;
    }
  }

  @AfterEach
  void closePool() {
    pool.close();
  }

  @Test
  void theSmallestTableGoesFirstAndOneTablesTasksKeepTheirOrder() throws Exception {
    open(1);
    CountDownLatch gate = new CountDownLatch(1);
    submit("first", 0, "first", worker -> gate.await());
    submit("large", 9, "large 1", worker -> {});
    submit("large", 9, "large 2", worker -> {});
    submit("small", 1, "small", worker -> {});
    gate.countDown();

    assertThat(List.of(started.take(), started.take(), started.take(), started.take()))
        .containsExactly("first", "small", "large 1", "large 2");
    assertThat(workers).hasSize(1);
    Patience.await().until(() -> workers.get(0).closed);
  }

  @Test
  void aBlockedTaskHoldsUpItsOwnTableAndNoOther() throws Exception {
    open(3);
    CountDownLatch gate = new CountDownLatch(1);
    submit("blocked", 0, "blocked 1", worker -> gate.await());
    submit("blocked", 0, "blocked 2", worker -> {});
    submit("other", 9, "other", worker -> {});
    assertThat(List.of(started.take(), started.take())).containsExactly("blocked 1", "other");

    gate.countDown();
    assertThat(started.take()).isEqualTo("blocked 2");
  }

  @Test
  void cancellingAbortsTheRunningTaskDropsTheQueuedOnesAndReportsNoFailure() throws Exception {
    open(1);
    submit(
        "void",
        0,
        "void 1",
        worker -> {
          worker.aborted.acquireUninterruptibly();
          throw new IOException("aborted");
        });
    submit("void", 0, "void 2", worker -> {});
    submit("kept", 9, "kept", worker -> {});
    assertThat(started.take()).isEqualTo("void 1");

    List<CountDownLatch> ends = pool.cancel("void"::equals);
    assertThat(ends).hasSize(1);
    ends.get(0).await();
    assertThat(workers.get(0).closed).isTrue();
    assertThat(pool.has("void")).isFalse();
    assertThat(started.take()).isEqualTo("kept");
    assertThat(failures).isEmpty();
  }

  @Test
  void aFailureIsReportedAndItsWorkerIsNotUsedAgain() throws Exception {
    open(1);
    submit(
        "broken",
        0,
        "broken",
        worker -> {
          throw new IOException("lost");
        });
    assertThat(failures.take()).hasMessage("lost");
    assertThat(workers.get(0).closed).isTrue();

    submit("next", 0, "next", worker -> {});
    assertThat(List.of(started.take(), started.take())).containsExactly("broken", "next");
    assertThat(workers).hasSize(2);
  }

  private void open(int mostRunning) {
    pool = new WorkerPool<>("test", mostRunning, FakeWorker::new, failures::add);
  }

  private void submit(
      String table, long size, String name, ThrowingConsumer<FakeWorker, Exception> work) {
    pool.submit(
        new WorkerPool.Task<>(
            table,
            size,
            worker -> {
              started.add(name);
              work.accept(worker);
            }));
  }
}
