package dev.sievesync.job.runtime;

import dev.sievesync.job.engine.jdbc.Failures;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.apache.flink.util.function.RunnableWithException;
import org.jspecify.annotations.Nullable;

/** Carries items from a thread that may block to Flink's task thread, which must not. */
public final class Handoff<T> {
  private final long capacityBytes;
  private final long lingerMillis;
  private List<T> items = new ArrayList<>();
  private long bytes;
  private CompletableFuture<Void> available = new CompletableFuture<>();
  private @Nullable Throwable failure;
  private boolean closed;

  /** Items wait for company for up to {@code lingerMillis}, so that they travel in batches. */
  public Handoff(long capacityBytes, long lingerMillis) {
    this.capacityBytes = capacityBytes;
    this.lingerMillis = lingerMillis;
  }

  @SuppressWarnings("FutureReturnValueIgnored") // completeOnTimeout returns the future itself.
  public synchronized void add(T item, long itemBytes) throws InterruptedException {
    while (bytes >= capacityBytes && !closed) {
      wait();
    }
    if (closed) {
      throw new InterruptedException("The reader was closed");
    }
    items.add(item);
    bytes += itemBytes;
    if (lingerMillis == 0 || bytes >= capacityBytes / 2) {
      if (!available.isDone()) {
        available.complete(null);
      }
    } else if (items.size() == 1) {
      available.completeOnTimeout(null, lingerMillis, TimeUnit.MILLISECONDS);
    }
  }

  public synchronized void fail(Throwable cause) {
    if (failure == null) {
      failure = cause;
    }
    available.complete(null);
  }

  /** Takes all that is ready, or throws what the other thread failed with. */
  public synchronized List<T> drain() {
    if (failure != null) {
      throw Failures.forFlink(failure);
    }
    if (!available.isDone()) {
      return List.of();
    }
    List<T> taken = items;
    items = new ArrayList<>();
    bytes = 0;
    available = new CompletableFuture<>();
    notifyAll();
    return taken;
  }

  public synchronized CompletableFuture<Void> available() {
    return available;
  }

  public synchronized void close() {
    closed = true;
    notifyAll();
  }

  /** Runs {@code work} on a thread of its own, and passes on its failure. */
  public Thread produce(String name, RunnableWithException work) {
    Thread thread =
        new Thread(
            () -> {
              try {
                work.run();
              } catch (Exception | Error e) {
                fail(e);
              }
            },
            name);
    thread.setDaemon(true);
    thread.start();
    return thread;
  }
}
