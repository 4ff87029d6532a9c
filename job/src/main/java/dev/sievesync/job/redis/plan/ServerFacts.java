package dev.sievesync.job.redis.plan;

import dev.sievesync.job.config.Endpoint;
import dev.sievesync.job.redis.client.Info;
import dev.sievesync.job.redis.client.RedisConnection;
import dev.sievesync.job.redis.client.Reply;
import dev.sievesync.job.redis.ledger.LedgerKeys;
import dev.sievesync.udf.problem.BadInputException;
import java.io.IOException;

/**
 * What a server says of itself.
 *
 * @param rdbVersion the format of its snapshots and DUMP payloads
 */
record ServerFacts(Info info, int rdbVersion, int databases) {
  private static final int OLDEST_MAJOR_VERSION = 7;
  private static final int MOST_DATABASES = 1 << 20;

  /** A payload ends with two bytes of version and eight of checksum. */
  private static final int PAYLOAD_FOOTER = 10;

  static ServerFacts ask(Endpoint endpoint, RedisConnection server) throws IOException {
    Info info = Info.of(server.call("INFO"));
    if (info.number("cluster_enabled") != 0 || info.text("redis_mode").equals("sentinel")) {
      throw new BadInputException(
          "%s: the server runs in %s mode, which is not supported: it does not hold all the keys itself. Name a standalone server."
              .formatted(endpoint, info.number("cluster_enabled") != 0 ? "cluster" : "sentinel"));
    }
    String version = info.text("redis_version");
    if (!version.matches("\\d{1,4}\\..*")
        || Integer.parseInt(version.substring(0, version.indexOf('.'))) < OLDEST_MAJOR_VERSION) {
      throw new BadInputException(
          "%s: Redis %s is too old: it cannot tell a command's keys or a key's exact deadline. Upgrade it to 7.0 or later."
              .formatted(endpoint, version));
    }
    // The one payload that a server gives without having a key.
    byte[] payload = server.call("FUNCTION", "DUMP").bulk().bytes();
    int footer = payload.length - PAYLOAD_FOOTER;
    int rdbVersion =
        Byte.toUnsignedInt(payload[footer]) | Byte.toUnsignedInt(payload[footer + 1]) << 8;
    return new ServerFacts(info, rdbVersion, countDatabases(server));
  }

  /**
   * Hosted servers often forbid CONFIG, so this searches for the first number that SELECT refuses.
   */
  private static int countDatabases(RedisConnection server) throws IOException {
    int highest = 0;
    for (int step = MOST_DATABASES; step > 0; step /= 2) {
      if (!(server.attempt("SELECT", highest + step) instanceof Reply.Refusal)) {
        highest += step;
      }
    }
    server.call("SELECT", LedgerKeys.DATABASE);
    return highest + 1;
  }

  String version() {
    return info.text("valkey_version").isEmpty()
        ? "Redis " + info.text("redis_version")
        : "Valkey " + info.text("valkey_version");
  }
}
