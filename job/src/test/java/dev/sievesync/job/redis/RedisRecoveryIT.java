package dev.sievesync.job.redis;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sievesync.job.testing.JobProcess;
import dev.sievesync.job.testing.Outcome;
import dev.sievesync.job.testing.Patience;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.Pipeline;

/** One story for each way in which a job can fall behind or fail. */
class RedisRecoveryIT extends RedisStories {
  @Test
  void keysRenewedWhileTheJobWasStoppedKeepTheirValues() throws Exception {
    String job = job(APP_KEYS);
    sync(job).succeeded();
    long deadline = System.currentTimeMillis() + 8_000;
    source.run(
        "SET app:counter 41 PXAT " + deadline,
        "RPUSH app:list a",
        "PEXPIREAT app:list " + deadline);
    source.run(
        "SET app:old 7 PXAT " + deadline,
        "RENAME app:old app:moved",
        "SET app:dies 1 PXAT " + deadline);
    sync(job).succeeded();

    assertThat(source.ask("INCR app:counter")).isEqualTo(42L);
    source.run(
        "EXPIRE app:counter 1000",
        "LSET app:list 0 b",
        "PERSIST app:list",
        "COPY app:moved app:copy",
        "PERSIST app:copy",
        "INCR app:dies");
    // The job meets this deadline only after it has passed.
    source.run("SET app:brief 1 PXAT " + deadline, "INCR app:brief", "PERSIST app:brief");
    Patience.await()
        .until(() -> System.currentTimeMillis() > deadline && destination.keys(0).isEmpty());
    sync(job).succeeded();

    assertThat(destination.keys(0))
        .containsExactly("app:brief", "app:copy", "app:counter", "app:list");
    assertMirrors();
  }

  @Test
  void aKeyThatExpiresUnderAStalledTransactionIsMended() throws Exception {
    try (JobProcess process = start(job(APP_KEYS))) {
      process.awaitFollowing();
      source.run("SET app:counter 41 PX 5000");
      awaitApplied(process);
      destination.run("CLIENT PAUSE 5100 WRITE");
      source.run("MULTI", "INCR app:counter", "EXPIRE app:counter 1000", "EXEC");
      awaitApplied(process);
      process.await(() -> "42".equals(destination.ask("GET app:counter")));
      assertMirrors();
    }
  }

  @Test
  void copiesAgainAndRemovesWhatIsGoneWhenTheBacklogIs() throws Exception {
    source.run(
        "CONFIG SET repl-backlog-size 16384", "MSET app:gone 1 app:kept 2", "RPUSH app:list a");
    destination.run("SET theirs 1");
    String job = job(APP_KEYS);
    sync(job).succeeded("repl-backlog-size");
    source.run("DEL app:gone", "RPUSH app:list b");
    IntStream.range(0, 200).forEach(i -> source.run("SET filler " + "x".repeat(10_000)));
    sync(job).succeeded();

    assertThat(source.info("sync_full")).isEqualTo("2");
    assertThat(destination.ask("GETDEL theirs")).isEqualTo("1");
    assertMirrors();
  }

  @Test
  void anErrorReplyStopsTheJobAndTheNextRunMendsTheKey() throws Exception {
    source.run("RPUSH app:list a");
    String job = job(APP_KEYS);
    sync(job).succeeded();
    destination.run("SET app:list intruder");
    source.run("INCR app:counter", "RPUSH app:list b");
    sync(job).failed("RPUSH of \"app:list\" in database 0", "WRONGTYPE");

    sync(job).succeeded();
    assertMirrors();
  }

  @Test
  void aRefusedCommandIsMetAgainUntilTheCauseIsGone() throws Exception {
    String job = job(APP_KEYS);
    sync(job).succeeded();
    destination.run("ACL SETUSER default -lpush");
    source.run("INCR app:counter", "LPUSH app:list a");
    sync(job).failed("LPUSH", "NOPERM");
    sync(job).failed("LPUSH", "NOPERM");

    destination.run("ACL SETUSER default +lpush");
    sync(job).succeeded();
    assertMirrors();
  }

  @Test
  void stopsBeforeWritingWhatTheDestinationCannotHold() throws Exception {
    try (Side small = new Side("databases 2", "proto-max-bulk-len 1mb")) {
      String job = jobBetween("shop", endpoint(source), endpoint(small));
      sync(job).succeeded();
      source.run("SET large " + "x".repeat(2 << 20));
      sync(job).failed("\"large\"", "proto-max-bulk-len");
      small.run("CONFIG SET proto-max-bulk-len 8mb");
      source.run("SELECT 7", "SET lost 1", "DEL lost");
      sync(job).failed("database 7", "databases setting");
      assertThat(small.keys(0)).doesNotContain("lost");
    }
  }

  @Test
  void aStalledDestinationDoesNotGetTheReaderDroppedAndASecondRunIsRefused() throws Exception {
    source.client.configSet("client-output-buffer-limit", "replica 8mb 0 0");
    source.run("CONFIG SET repl-backlog-size 1mb");
    String job = job(APP_KEYS);
    try (JobProcess process = start(job)) {
      process.awaitFollowing();
      sync(job).refused("already running");
      destination.run("CLIENT PAUSE 600000 WRITE");
      String value = "x".repeat(100_000);
      for (int i = 0; i < 40; i++) {
        for (int key = 0; key < 20; key++) {
          source.run("SET app:" + key + " " + value + i, "INCR app:counter");
        }
        // Only the destination is to be slow: the source waits for the reader to get a processor.
        process.await(
            () ->
                source
                    .client
                    .clientList()
                    .lines()
                    .noneMatch(client -> client.matches(".*flags=S .* omem=\\d{7,} .*")));
      }
      assertThat(source.client.waitReplicas(1, 300))
          .as("acknowledged before it was applied")
          .isZero();
      destination.run("CLIENT UNPAUSE");
      awaitApplied(process);

      assertMirrors();
      assertThat(source.info("sync_full")).isEqualTo("1");
      assertThat(source.info("sync_partial_ok")).isEqualTo("0");
      process.signal("INT");
      process.end().succeeded("Stopped");
    }
  }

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
                Stream.of(
                        "MULTI",
                        "INCR app:left",
                        "SET other 60301",
                        "RENAME other app:right",
                        "EXEC")
                    .forEach(command -> Side.send(writer, command));
              });
      Instant giveUp = Instant.now().plus(Duration.ofMinutes(2));
      List<String> pair;
      do {
        pair = destination.client.mget("app:left", "app:right");
        assertThat(pair.get(0)).isEqualTo(pair.get(1));
        assertThat(Instant.now()).isBefore(giveUp);
      } while (!pair.get(0).equals("60301"));
      writing.join();
    }
  }

  @Test
  void survivesKeysAndTransactionsLargerThanTheHeap() throws Exception {
    int megabytes = Integer.getInteger("sievesync.redis.megabytes", 150);
    source.run("CONFIG SET rdbcompression no");
    byte[] part = new byte[1 << 20];
    new Random(1).nextBytes(part);
    try (Pipeline pipeline = source.client.pipelined()) {
      IntStream.range(0, megabytes).forEach(i -> pipeline.append("app:huge".getBytes(UTF_8), part));
    }
    Map<String, String> smallHeap = Map.of("SIEVESYNC_JAVA_OPTS", "-Xmx128m");
    try (JobProcess process = new JobProcess(smallHeap, "run", job(APP_KEYS))) {
      process.awaitFollowing();
      assertThat(destination.client.strlen("app:huge")).isEqualTo((long) megabytes << 20);
      source.run("RENAME app:huge outside", "APPEND outside !", "RENAME outside app:back");
      awaitApplied(process);
      assertThat(source.info("sync_full")).isEqualTo("1");

      source.client.eval("for i = 1, 1000000 do redis.call('incr', 'app:counter') end");
      process.await(() -> destination.client.exists("app:counter"));
      awaitApplied(process);
      assertThat(source.info("sync_full")).isEqualTo("2");
    }
    assertMirrors();
  }

  @Test
  void aCopyOutlastsTheServersIdleTimeout() throws Exception {
    source.run("MSET app:a 1 app:b 2 app:c 3", "CONFIG SET rdb-key-save-delay 1500000");
    Stream.of(source, destination).forEach(side -> side.run("CONFIG SET timeout 2"));
    Outcome outcome = sync(job(APP_KEYS)).succeeded();

    assertThat(outcome.output()).doesNotContain("connection failed");
    assertMirrors();
  }

  @Test
  void forgetsTheDeadlineOfAKeyThatVanishedUnseen() throws Exception {
    String job = job(APP_KEYS);
    sync(job).succeeded();
    source.run("RPUSH app:list a", "EXPIRE app:list 1000", "LPOP app:list");
    sync(job).succeeded();
    // In place of waiting for the deadline to be long past.
    assertThat(destination.ask("ZADD __sievesync:shop:deadlines XX CH 1 0:app:list")).isEqualTo(1L);

    try (JobProcess process = start(job)) {
      process.await(() -> !destination.client.exists("__sievesync:shop:deadlines"));
    }
  }

  @Test
  void followsAReplicaThroughItsPromotion() throws Exception {
    try (Side replica =
        new Side(
            "masterauth " + source.server.password(),
            "replicaof 127.0.0.1 " + source.server.port())) {
      source.run("SELECT 4", "INCR app:counter");
      Patience.await()
          .until(
              () ->
                  source.ask("INCR app:counter") != null
                      && source.client.waitReplicas(1, 500) == 1);
      String job = jobBetween("shop", endpoint(replica), endpoint(destination), APP_KEYS);
      sync(job).succeeded();
      source.run("INCR app:counter", "WAIT 1 0");
      replica.run("REPLICAOF NO ONE", "SELECT 4", "INCR app:counter");
      sync(job).succeeded();

      assertThat(destination.contents(4, key -> true)).isEqualTo(replica.contents(4, APP));
      assertThat(destination.keys(0)).isEmpty();
      assertThat(replica.info("sync_full")).isEqualTo("1");
    }
  }

  @Test
  void aCopyThatIsKilledHalfWayIsMadeAgain() throws Exception {
    source.run(
        "DEBUG POPULATE 3000 app:key 1000", "CONFIG SET rdb-key-save-delay 2000 rdbcompression no");
    String job = job(APP_KEYS);
    try (JobProcess process = start(job)) {
      process.await(() -> !destination.client.keys("app:*").isEmpty());
      process.kill();
    }
    Set<String> arrived = destination.client.keys("app:*");
    assertThat(arrived).hasSizeLessThan(3000);
    source.run("CONFIG SET rdb-key-save-delay 0", "DEL " + arrived.iterator().next());

    sync(job).succeeded();
    assertMirrors();
  }

  @Test
  void aDestinationThatComesBackFromAnOlderSnapshotIsBroughtUpToDate() throws Exception {
    String job = job(APP_KEYS);
    source.run("INCR app:counter");
    sync(job).succeeded();
    destination.run("SAVE");
    source.run("INCR app:counter");
    sync(job).succeeded();
    destination.restart();
    assertThat(destination.ask("GET app:counter")).isEqualTo("1");

    sync(job).succeeded();
    assertMirrors();
  }
}
