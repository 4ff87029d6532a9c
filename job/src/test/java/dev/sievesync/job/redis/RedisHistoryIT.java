package dev.sievesync.job.redis;

import static java.util.Objects.requireNonNullElse;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sievesync.job.testing.JobProcess;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import redis.clients.jedis.Jedis;

/** Random histories through kills and cut connections. -Dsievesync.redis.seeds=N runs more. */
class RedisHistoryIT extends RedisStories {
  private static final int KILLS = 3;

  static IntStream seeds() {
    return IntStream.rangeClosed(1, Integer.getInteger("sievesync.redis.seeds", 2));
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void endsWithTheKeysInScopeEqualAndNoneLeaked(int seed) throws Exception {
    String job =
        job(
            APP_KEYS,
            "objects: [{DBName: 0}, {DBName: 1, NewDBName: 7}]",
            "existing: " + (seed % 2 == 0 ? "merge" : "refuse"));
    Random random = new Random(seed);
    try (Jedis writer = source.server.connect()) {
      History history = new History(seed, writer);
      AtomicBoolean stop = new AtomicBoolean();
      CompletableFuture<Void> writing =
          CompletableFuture.runAsync(
              () -> {
                while (!stop.get()) {
                  IntStream.range(0, 10).forEach(i -> history.step());
                  // Paces the history, so that it leaves the job a processor.
                  LockSupport.parkNanos(2_000_000);
                }
              });
      try {
        for (int kill = 0; kill < KILLS; kill++) {
          try (JobProcess process = start(job)) {
            process.awaitFollowing();
            awaitCounting(process, random);
            (kill % 2 == 0 ? destination : source)
                .run("CLIENT KILL TYPE " + (kill % 2 == 0 ? "normal" : "replica"));
            awaitCounting(process, random);
            process.kill();
          }
        }
        sync(job).succeeded("Caught up");
      } finally {
        stop.set(true);
        writing.join();
      }
      keepWhatIsLeft();
      sync(job).succeeded();

      assertThat(destination.ask("GET app:count")).isEqualTo("" + history.counted());
      assertThat(destination.ask("LLEN app:pushed")).isEqualTo(history.counted());
    }
    assertMirrors(0, 0, APP);
    assertMirrors(1, 7, APP);
    assertThat(
            destination.client.info("keyspace").lines().filter(line -> line.matches("db[^07].*")))
        .isEmpty();
    assertThat(source.info("sync_full")).isEqualTo("1");
  }

  /** Waits until the job has applied commands that the source has not run yet, each just once. */
  private void awaitCounting(JobProcess process, Random random) {
    long goal = count(source) + 100 + random.nextInt(400);
    process.await(
        () -> {
          List<?> seen =
              (List<?>)
                  destination.client.eval(
                      "return {redis.call('get', 'app:count') or '0', redis.call('llen',"
                          + " 'app:pushed'), redis.call('lindex', 'app:pushed', 0) or '0'}");
          assertThat(seen.get(1).toString())
              .as("the length of a list of 1 to n")
              .isEqualTo(seen.get(2));
          long applied = Long.parseLong((String) seen.get(0));
          assertThat(applied).isLessThanOrEqualTo(count(source));
          return applied >= goal;
        });
  }

  private static long count(Side side) {
    return Long.parseLong(requireNonNullElse(side.client.get("app:count"), "0"));
  }

  /** Renews the keys that are about to expire, so that none does while the sides are compared. */
  private void keepWhatIsLeft() {
    source.client.eval(
        """
        for database = 0, 1 do
          redis.call('select', database)
          for _, key in ipairs(redis.call('keys', '*')) do
            local left = redis.call('pttl', key)
            if left >= 0 and left < 60000 then redis.call('pexpire', key, 3600000) end
          end
        end
        """);
  }
}
