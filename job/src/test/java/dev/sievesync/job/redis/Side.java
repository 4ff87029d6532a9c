package dev.sievesync.job.redis;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.stream.Collectors.joining;

import dev.sievesync.job.demo.ThrowawayProcess;
import dev.sievesync.job.demo.ThrowawayRedis;
import dev.sievesync.job.testing.TestCertificate;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import redis.clients.jedis.Jedis;

/** A Redis server, and what it says that it holds. */
final class Side implements AutoCloseable {
  final ThrowawayRedis server;
  Jedis client;

  Side(String... settings) throws Exception {
    this(
        ThrowawayRedis.start(
            Stream.concat(
                    Stream.of("enable-debug-command yes", "repl-backlog-size 256mb"),
                    Stream.of(settings))
                .toArray(String[]::new)));
  }

  Side(ThrowawayRedis server) {
    this.server = server;
    client = server.connect();
  }

  /** Words are split at spaces, and each character stands for one byte. */
  static Object send(Jedis client, String command) {
    byte[][] words =
        Stream.of(command.split(" ")).map(word -> word.getBytes(ISO_8859_1)).toArray(byte[][]::new);
    return plain(client.sendCommand(() -> words[0], Arrays.copyOfRange(words, 1, words.length)));
  }

  private static Object plain(Object reply) {
    if (reply instanceof List<?> items) {
      return items.stream().map(Side::plain).toList();
    }
    return reply instanceof byte[] bytes ? new String(bytes, ISO_8859_1) : reply;
  }

  Object ask(String command) {
    return send(client, command);
  }

  void run(String... commands) {
    Stream.of(commands).forEach(this::ask);
  }

  private static String many(String command, String item, int count) {
    return IntStream.range(0, count)
        .mapToObj(i -> item.replace("#", "" + i))
        .collect(joining(" ", command + " ", ""));
  }

  void fillWithEveryType(String prefix) {
    Stream.of(
            "SET @string hello",
            "SET @number 12345",
            "SET @compressed " + "ab".repeat(500),
            "SET @binary\u00ff\u0000\r\n \u00fe\u0000\r\n",
            "SET @volatile v EX 5000",
            "SETBIT @bits 3000000 1",
            "PFADD @hll a b c",
            "GEOADD @geo 13.4 52.5 berlin",
            "RPUSH @list a 1 b",
            many("RPUSH @longlist", "item#", 5000),
            "SADD @intset 1 2 3",
            many("SADD @set", "m#", 600),
            "HSET @hash f v",
            many("HSET @bighash", "f# v#", 600),
            "PEXPIRE @bighash 9000000",
            "ZADD @zset 1.5 a -inf b",
            many("ZADD @bigzset", "#.1 m#", 600),
            "XADD @stream * a 1",
            "XADD @stream * b 2",
            "XGROUP CREATE @stream workers 0",
            "XREADGROUP GROUP workers ann COUNT 1 STREAMS @stream >",
            "XGROUP CREATE @emptystream idle $ MKSTREAM")
        .forEach(command -> run(command.replace("@", prefix)));
  }

  String info(String field) {
    return client
        .info("everything")
        .lines()
        .filter(line -> line.startsWith(field + ":"))
        .map(line -> line.substring(field.length() + 1))
        .findFirst()
        .orElse("");
  }

  /**
   * Each key of a database, but for bookkeeping, with the server's digest of it and its deadline.
   */
  Map<String, String> contents(int database, Predicate<String> wanted) {
    Map<String, String> contents = new TreeMap<>();
    try (Jedis reader = server.connect()) {
      reader.select(database);
      for (Object name : (List<?>) send(reader, "KEYS *")) {
        String key = (String) name;
        if (wanted.test(key) && !key.startsWith("__sievesync:")) {
          String value =
              send(reader, "DEBUG DIGEST-VALUE " + key)
                  + " until "
                  + send(reader, "PEXPIRETIME " + key);
          contents.put(
              key,
              send(reader, "TYPE " + key).equals("stream") ? value + groups(reader, key) : value);
        }
      }
    }
    return contents;
  }

  /** The digest leaves out a stream's groups. */
  private static String groups(Jedis reader, String key) {
    StringBuilder text = new StringBuilder();
    for (Object each : (List<?>) send(reader, "XINFO GROUPS " + key)) {
      List<?> group = (List<?>) each;
      text.append(group.subList(0, 8)).append(send(reader, "XPENDING " + key + " " + group.get(1)));
    }
    return text.toString();
  }

  Set<String> keys(int database) {
    return contents(database, key -> true).keySet();
  }

  /** Returns the port, which also asks clients for the certificate. */
  int openTlsPort(TestCertificate certificate) throws Exception {
    certificate.installIn(Path.of(client.configGet("dir").get("dir")));
    int port = ThrowawayProcess.freePort();
    run(
        "CONFIG SET tls-cert-file server.crt tls-key-file server.key tls-ca-cert-file server.crt"
            + " tls-port "
            + port);
    return port;
  }

  /** The end of a URL for such a port. */
  static String tlsOptions(TestCertificate certificate) throws Exception {
    Path store = certificate.store();
    return "?cacert=%s&keystore=%s&keystorePassword=%s"
        .formatted(
            certificate.installIn(store.resolveSibling("")), store, TestCertificate.PASSWORD);
  }

  void restart() throws Exception {
    client.close();
    server.stop();
    server.launch();
    client = server.connect();
  }

  @Override
  public void close() {
    client.close();
    server.close();
  }
}
