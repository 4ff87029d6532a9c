package dev.sievesync.job.upgrade;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sievesync.job.demo.ThrowawayRedis;
import dev.sievesync.job.testing.Patience;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.TreeMap;
import redis.clients.jedis.Jedis;

/** A Redis job between two servers of its own, whose keys show a lost or repeated command. */
final class Counters implements AutoCloseable {
  private final ThrowawayRedis from = ThrowawayRedis.start("repl-backlog-size 16mb");
  private final ThrowawayRedis to = ThrowawayRedis.start();
  final Jedis source = from.connect();
  final Jedis destination = to.connect();

  Counters() throws IOException, InterruptedException {
    source.set("app:still", "true");
    change();
  }

  /** The file names its passwords by {@link #secrets}, as a cluster demands. */
  Path writeClusterJob(Path folder) throws IOException {
    return writeJob(folder, "${REDIS_FROM}", "${REDIS_TO}");
  }

  Map<String, String> secrets() {
    return Map.of("REDIS_FROM", from.password(), "REDIS_TO", to.password());
  }

  String writeJob(Path folder) throws IOException {
    return writeJob(folder, from.password(), to.password()).toString();
  }

  private Path writeJob(Path folder, String sourcePassword, String destinationPassword)
      throws IOException {
    return Files.writeString(
        folder.resolve("counters.yaml"),
        """
        name: counters
        source: {url: "%s", password: "%s"}
        destination: {url: "%s", password: "%s"}
        keys: {migrate: ["app:"], filter: ["app:private"]}
        """
            .formatted(from.url(), sourcePassword, to.url(), destinationPassword));
  }

  void change() {
    long round = source.incr("app:count");
    source.rpush("app:list", "item " + round);
    source.setex("app:session:" + round, 3600, "open");
    source.del("app:session:" + (round - 2));
    source.mset("app:private", "secret", "other", "out of scope");
  }

  /** Writes a value at the destination that a new copy would overwrite. */
  void plant() {
    destination.set("app:still", "planted");
  }

  /** Finds the planted value, and puts the source's back. */
  void assertNotCopiedAgain() {
    assertThat(destination.setGet("app:still", "true")).isEqualTo("planted");
    assertThat(source.info("stats")).contains("sync_full:1\r\n");
  }

  void assertSame() {
    Map<String, String> expected = contents(source);
    expected.keySet().removeIf(key -> key.equals("other") || key.equals("app:private"));
    assertThat(contents(destination)).isEqualTo(expected);
  }

  void awaitSame() {
    Patience.await().untilAsserted(this::assertSame);
  }

  private static Map<String, String> contents(Jedis server) {
    Map<String, String> contents = new TreeMap<>();
    for (String key : server.keys("[^_]*")) {
      Object value = key.equals("app:list") ? server.lrange(key, 0, -1) : server.get(key);
      contents.put(key, value + " until " + server.pexpireTime(key));
    }
    return contents;
  }

  @Override
  public void close() {
    source.close();
    destination.close();
    from.close();
    to.close();
  }
}
