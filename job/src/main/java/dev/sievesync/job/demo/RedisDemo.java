package dev.sievesync.job.demo;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sievesync.job.JobKinds;
import dev.sievesync.job.config.JobFile;
import dev.sievesync.job.config.JobSpec;
import dev.sievesync.job.runtime.Runner;
import dev.sievesync.udf.keys.KeyRules;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;
import redis.clients.jedis.Jedis;

/** Syncs the keys under one prefix from one Redis to another, and shows both sides. */
public final class RedisDemo {
  private static final String JOB =
      """
      name: demo
      source:      {url: "%s", password: "%s"}
      destination: {url: "%s", password: "%s"}
      %s\
      """;

  private static final String KEYS =
      """
      keys:
        migrate: ["shop:"]
        filter:  ["shop:card:"]
      """;

  private static final List<String> DATA =
      List.of(
          "SET shop:visits 41",
          "RPUSH shop:queue order-1 order-2",
          "SADD shop:tags new sale",
          "SET shop:card:7 4000-0007",
          "SADD blog:tags travel");

  private static final List<String> CHANGES =
      List.of(
          "INCR shop:visits",
          "LPOP shop:queue",
          "MSET shop:motto hello blog:motto goodbye",
          "SUNIONSTORE shop:tags shop:tags blog:tags",
          "RENAME shop:queue blog:queue");

  private RedisDemo() {}

  /**
   * Returns whether the destination held just the source's keys in scope each time.
   *
   * @param verify runs that command on a job file, and says whether it found the sides equal
   */
  public static boolean run(PrintWriter out, Predicate<Path> verify) throws Exception {
    out.println("Starting two throwaway Redis servers on loopback.");
    try (ThrowawayRedis from = ThrowawayRedis.start();
        ThrowawayRedis to = ThrowawayRedis.start();
        Jedis source = from.connect();
        Jedis destination = to.connect()) {
      DATA.forEach(command -> send(source, command));
      // In the server's folder, the job's file and state go when the server does.
      Path file = from.folder.resolve("job.yaml");
      Files.writeString(
          file, JOB.formatted(from.url(), from.password(), to.url(), to.password(), KEYS));
      JobSpec job = JobFile.read(file);
      out.println();
      out.print(KEYS);

      out.println("\nAfter the copy:");
      boolean copied = syncAndShow(job, source, destination, out);
      out.println("\nChanging the source:");
      for (String change : CHANGES) {
        out.println("  " + change);
        send(source, change);
      }
      out.println("\nAfter following its commands:");
      boolean followed = syncAndShow(job, source, destination, out);
      out.println(
          copied && followed
              ? "\nThe destination holds exactly the source's keys in scope."
              : "\nThe two sides differ.");
      out.println("\nsievesync verify:");
      return verify.test(file) && copied && followed;
    }
  }

  private static void send(Jedis server, String command) {
    String[] words = command.split(" ", -1);
    server.sendCommand(() -> words[0].getBytes(UTF_8), Arrays.copyOfRange(words, 1, words.length));
  }

  private static boolean syncAndShow(JobSpec job, Jedis source, Jedis destination, PrintWriter out)
      throws Exception {
    new Runner(JobKinds.of(job), job, Runner.Until.CAUGHT_UP, Runner.Observer.SILENT).run();
    Map<String, String> expected = contents(source);
    Map<String, String> actual = contents(destination);
    Set<String> keys = new TreeSet<>(expected.keySet());
    keys.addAll(actual.keySet());
    String row = "  %-14s%-24s%s%n";
    out.printf(row, "Key", "Source", "Destination");
    keys.forEach(
        key ->
            out.printf(row, key, expected.getOrDefault(key, "-"), actual.getOrDefault(key, "-")));
    expected.keySet().removeIf(key -> !key.startsWith("shop:") || key.startsWith("shop:card:"));
    return expected.equals(actual);
  }

  private static Map<String, String> contents(Jedis server) {
    Map<String, String> contents = new HashMap<>();
    for (String key : server.keys("*")) {
      if (!key.startsWith(KeyRules.BOOKKEEPING)) {
        contents.put(
            key,
            switch (server.type(key)) {
              case "list" -> server.lrange(key, 0, -1).toString();
              case "set" -> new TreeSet<>(server.smembers(key)).toString();
              default -> server.get(key);
            });
      }
    }
    return contents;
  }
}
