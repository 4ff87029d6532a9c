package dev.sievesync.job.redis;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.sievesync.job.testing.JobProcess;
import dev.sievesync.job.testing.Outcome;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Planted differences, found and mended. */
class RedisVerifyIT extends RedisStories {
  /** What is done to the destination, by the words that must show it. */
  private static final Map<String, String> PLANTED =
      Map.ofEntries(
          Map.entry("app:number MISSING", "DEL app:number"),
          Map.entry("app:extra EXTRA", "SET app:extra 1"),
          Map.entry("app:string value", "SET app:string Hello"),
          Map.entry("app:bits value from byte 374999", "SETBIT app:bits 2999999 1"),
          Map.entry("app:volatile deadline", "PERSIST app:volatile"),
          Map.entry("app:compressed deadline", "EXPIRE app:compressed 9000"),
          Map.entry("app:hll value", "PFADD app:hll d"),
          Map.entry("app:geo type", "SET app:geo berlin"),
          Map.entry("app:list item 3", "RPUSH app:list c"),
          Map.entry("app:longlist item 4990", "LSET app:longlist 4990 other"),
          Map.entry("app:intset member 2", "SREM app:intset 2"),
          Map.entry("app:set member one-more", "SADD app:set one-more"),
          Map.entry("app:hash field g", "HSET app:hash g v"),
          Map.entry("app:bighash field f77", "HSET app:bighash f77 other"),
          Map.entry("app:zset rank 1", "ZADD app:zset 1.5000000000000002 a"),
          Map.entry("app:bigzset rank 599", "ZINCRBY app:bigzset 1000 m599"),
          Map.entry(
              "app:stream group workers, pending entry 0", "XAUTOCLAIM app:stream workers bob 0 0"),
          Map.entry("app:emptystream groups", "XGROUP DESTROY app:emptystream idle"),
          Map.entry("app:log entry 250", "XDEL app:log 251-0"),
          Map.entry("app:ids last id", "XSETID app:ids 9-0"));

  private static List<String> differences(Outcome outcome) throws IOException {
    List<String> found = new ArrayList<>();
    for (JsonNode each : new ObjectMapper().readTree(outcome.output()).get("differences")) {
      String what =
          each.at("/columns/0/column").asText(each.get("type").asText().toUpperCase(Locale.ROOT));
      found.add(each.at("/key/key").asText() + " " + what);
    }
    return found;
  }

  @Test
  void findsAndMendsEachKindOfDifferenceWhetherOrNotTheJobRuns() throws Exception {
    // Equal values then have other encodings, and other DUMP payloads.
    destination.run(
        "CONFIG SET hash-max-listpack-entries 0 zset-max-listpack-entries 0 set-max-intset-entries"
            + " 0");
    source.fillWithEveryType("app:");
    source.run("SET app:private 1", "SET other 1", "XADD app:ids 1-0 a 1");
    IntStream.rangeClosed(1, 300).forEach(i -> source.run("XADD app:log " + i + "-0 n " + i));
    String job = job(APP_KEYS, "objects: [{DBName: 0, NewDBName: 3}]");
    Outcome.of("verify", job).failed("has not run yet", "missing");
    Outcome.of("verify", job, "--repair").refused("Run it first");
    sync(job).succeeded();
    destination.run("SELECT 3", "PFCOUNT app:hll", "SET theirs 1");
    Outcome.of("verify", job)
        .succeeded("database 0", "database 3", "holds what the source answers");

    PLANTED.values().forEach(destination::run);
    Outcome.of("verify", job).failed("Found 20 differences", "key = \"app:number\"");
    assertThat(differences(Outcome.of("verify", job, "--json").failed()))
        .containsExactlyInAnyOrderElementsOf(PLANTED.keySet());
    Outcome.of("verify", job, "--repair").succeeded("Repaired 20 differences");
    assertThat(destination.ask("GETDEL theirs")).isEqualTo("1");
    assertMirrors(0, 3, APP);

    try (JobProcess process = start(job)) {
      process.awaitFollowing();
      PLANTED.values().forEach(destination::run);
      assertThat(differences(Outcome.of("verify", job, "--json").failed()))
          .containsExactlyInAnyOrderElementsOf(PLANTED.keySet());
      Outcome.of("verify", job, "--repair").succeeded("Repaired 20 differences");
      assertMirrors(0, 3, APP);
      Outcome.of("verify", job("keys: {migrate: [other]}")).refused("other keys or objects");
    }
    assertThat(destination.contents(0, key -> true)).isEmpty();
    destination.run("SELECT 0");
    assertThat(destination.client.keys("*requests*")).isEmpty();
  }

  @Test
  void underLoadItTellsLagFromDifferencesEvenInHotKeysAndMendsThose() throws Exception {
    String job = job(APP_KEYS, "objects: [{DBName: 0}, {DBName: 1, NewDBName: 7}]");
    try (Load load = new Load(3, source);
        JobProcess process = start(job)) {
      process.awaitFollowing();
      for (int round = 0; round < 3; round++) {
        assertThat(Outcome.of("verify", job).succeeded().output()).doesNotContain("kept changing");
      }
      // A counter that is a few ahead looks right whenever the job is just that many behind.
      destination.run("INCRBY app:count 5000000", "RPUSH app:pushed intruder");
      Outcome.of("verify", job).failed("Found 2 differences", "app:count", "intruder");
      Outcome.of("verify", job, "--repair").succeeded("Repaired 2 differences");
      load.stop();
      awaitApplied(process);
      assertThat(count(destination)).isEqualTo(load.counted());
    }
    assertMirrors(0, 0, APP);
    assertMirrors(1, 7, APP);
  }

  @Test
  void aStoppedJobThatIsBehindReplaysNothingOverARepair() throws Exception {
    source.run("MSET app:count 1 app:word first", "RPUSH app:list a");
    String job = job(APP_KEYS);
    sync(job).succeeded();
    source.run("FLUSHDB", "INCR app:count", "INCR app:count", "RPUSH app:list b");
    source.run("SET app:word second", "MSET app:word third app:same 1", "DEL app:same");
    Outcome.of("verify", job).failed("Found 3 differences", "stopped and", "bytes behind");
    Outcome.of("verify", job, "--repair").succeeded("Repaired 3 differences");
    assertMirrors();

    source.run("INCR app:count");
    // The job can then not write an older value, or remove a key, without failing.
    destination.client.aclSetUser(
        "default", "-set", "-mset", "-unlink", "(+set +unlink ~__sievesync:* ~app:same)");
    sync(job).succeeded();
    assertMirrors();
  }

  @Test
  void underMergeItComparesEverythingAndDeletesOnlyTheJobsKeys() throws Exception {
    source.run("MSET app:a 1 app:gone 1");
    destination.run("SET app:theirs 1");
    String job = job(APP_KEYS, "existing: merge");
    sync(job).succeeded();
    source.run("DEL app:gone", "SET app:new 1");

    Outcome.of("verify", job, "--repair")
        .failed("others may differ", "Found 3 differences; 1 left");
    assertThat(destination.keys(0)).containsExactly("app:a", "app:new", "app:theirs");
    try (JobProcess process = start(job)) {
      process.awaitFollowing();
      destination.run("SET app:a wrong");
      Outcome.of("verify", job, "--repair").failed("Found 2 differences; 1 left");
      source.run("FLUSHDB");
      awaitApplied(process);
    }
    assertThat(destination.keys(0)).containsExactly("app:theirs");
  }

  @Test
  void findsTheFewThatDifferAmongManyKeysOfOneTypeWithNoDeadlines() throws Exception {
    source.run("DEBUG POPULATE 20000 app", "RPUSH app:list a", "SADD app:set a");
    source.client.set("app:empty", "");
    String job = job(APP_KEYS);
    sync(job).succeeded();
    Outcome.of("verify", job).succeeded("20,003");

    destination.run(
        "DEL app:empty app:17 app:set", "SET app:18 other", "RPUSH app:list b", "SET app:20000 1");
    List<String> planted =
        List.of(
            "app:empty MISSING",
            "app:17 MISSING",
            "app:set MISSING",
            "app:18 value",
            "app:list item 1",
            "app:20000 EXTRA");
    assertThat(differences(Outcome.of("verify", job, "--json").failed()))
        .containsExactlyInAnyOrderElementsOf(planted);
    destination.run("EXPIRE app:19 9000");
    Outcome.of("verify", job, "--repair").succeeded("Repaired 7 differences", "deadline");
    Outcome.of("verify", job).succeeded();
  }

  @Test
  void comparesKeysLargerThanItsHeap() throws Exception {
    String fill =
        """
        local piece = string.rep('x', 20000)
        for i = 1, 3000 do
          redis.call('append', 'app:string', piece)
          redis.call('rpush', 'app:list', piece)
          redis.call('hset', 'app:hash', i, piece)
        end
        redis.call('sadd', 'app:set', string.rep('y', 1000000) .. ARGV[1])
        """;
    source.client.eval(fill, 0, "a");
    destination.client.eval(fill, 0, "b");
    destination.run("APPEND app:string !");
    try (JobProcess process =
        new JobProcess(Map.of("SIEVESYNC_JAVA_OPTS", "-Xmx48m"), "verify", job(APP_KEYS))) {
      process.end().failed("Found 2 differences", "value from byte 60000000", "(1000001 bytes)");
    }
  }
}
