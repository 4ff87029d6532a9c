package dev.sievesync.job.redis.ledger;

import dev.sievesync.job.config.Endpoint;
import dev.sievesync.job.redis.client.RedisConnection;
import dev.sievesync.udf.problem.BadInputException;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.ThreadLocalRandom;

/**
 * Keeps a second process off a job, on any machine. The holder is the only subscriber of a channel
 * at the destination, so the lock goes with the process, however that ends.
 */
public final class RedisLock implements AutoCloseable {
  /** A killed process's connection takes a moment to end. */
  private static final Duration LONGEST_WAIT = Duration.ofSeconds(3);

  private final Endpoint destination;
  private final LedgerKeys keys;
  private RedisConnection subscriber;

  public RedisLock(Endpoint destination, LedgerKeys keys) throws IOException {
    this.destination = destination;
    this.keys = keys;
    subscriber = acquire(destination, keys);
  }

  private static RedisConnection acquire(Endpoint destination, LedgerKeys keys) throws IOException {
    Instant deadline = Instant.now().plus(LONGEST_WAIT);
    RedisConnection subscriber = new RedisConnection(destination, RedisConnection.SHORT_TIMEOUT);
    try (RedisConnection counter =
        new RedisConnection(destination, RedisConnection.SHORT_TIMEOUT)) {
      while (Instant.now().isBefore(deadline)) {
        subscriber.call("SUBSCRIBE", keys.lock());
        if (holders(counter, keys) == 1) {
          return subscriber;
        }
        subscriber.call("UNSUBSCRIBE");
        // Two that start together both step back, for different times.
        Thread.sleep(ThreadLocalRandom.current().nextLong(50, 200));
      }
      throw new BadInputException(
          "The job "
              + keys.job()
              + " is already running: another process holds its lock at the destination. Stop that"
              + " one first.");
    } catch (InterruptedException e) {
      subscriber.close();
      Thread.currentThread().interrupt();
      throw new InterruptedIOException("Interrupted while waiting for the job's lock");
    } catch (IOException | RuntimeException e) {
      subscriber.close();
      throw e;
    }
  }

  public static long holders(RedisConnection destination, LedgerKeys keys) throws IOException {
    return destination.call("PUBSUB", "NUMSUB", keys.lock()).items().get(1).number();
  }

  /** Takes the lock again if its connection was lost. */
  public void keep() throws IOException {
    try {
      subscriber.call("PING");
    } catch (IOException | RuntimeException lost) {
      close();
      subscriber = acquire(destination, keys);
    }
  }

  @Override
  public void close() {
    subscriber.close();
  }
}
