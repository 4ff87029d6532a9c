package dev.sievesync.job.redis;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sievesync.job.testing.JobProcess;
import dev.sievesync.job.testing.Outcome;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import redis.clients.jedis.Jedis;

/** What readers of the destination see of the source's transactions. */
class RedisAtomicityIT extends RedisStories {
  @Test
  void readersNeverSeeHalfOfATransactionOrScript() throws Exception {
    source.run("MSET app:left 0 app:right 0");
    try (JobProcess process = start(job(APP_KEYS));
        Jedis writer = source.server.connect()) {
      process.awaitFollowing();
      CompletableFuture<Void> writing =
          CompletableFuture.runAsync(
              () -> {
                for (int i = 0; i < 300; i++) {
                  Stream.of("MULTI", "INCR app:left", "INCR other", "INCR app:right", "EXEC")
                      .forEach(command -> Side.send(writer, command));
                }
                // This one is larger than a batch.
                writer.eval(
                    "for i = 1, 60000 do redis.call('incr', 'app:left') end for i = 1, 60000 do"
                        + " redis.call('incr', 'app:right') end");
              });
      watchPairReach("60300");
      writing.join();
    }
  }

  @Test
  void aTransactionWithARecopiedKeyAlsoArrivesWhole() throws Exception {
    source.run("MSET app:left 0 app:right 0");
    String job = job(APP_KEYS);
    sync(job).succeeded();
    source.run("MULTI", "INCR app:left", "SET other 1", "RENAME other app:right", "EXEC");
    // The recopied value holds only at the end of this.
    IntStream.range(0, 60).forEach(i -> source.run("SET filler " + "x".repeat(1 << 20)));

    CompletableFuture<Outcome> running = CompletableFuture.supplyAsync(() -> sync(job));
    watchPairReach("1");
    running.join().succeeded();
  }

  /** Reads two keys as fast as it can, since a torn transaction would show only briefly. */
  private void watchPairReach(String value) {
    Instant giveUp = Instant.now().plus(Duration.ofMinutes(2));
    List<String> pair;
    do {
      pair = destination.client.mget("app:left", "app:right");
      assertThat(pair.get(0)).isEqualTo(pair.get(1));
      assertThat(Instant.now()).isBefore(giveUp);
    } while (!pair.get(0).equals(value));
  }
}
