package dev.sievesync.job.redis.verify;

import dev.sievesync.job.redis.client.KeysInScope;
import dev.sievesync.job.redis.client.RedisConnection;
import dev.sievesync.job.redis.plan.RedisPlan;
import dev.sievesync.job.runtime.report.Audit;
import dev.sievesync.udf.keys.Key;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One SCAN of a database, whose pages several threads take in turn, each on its own connection. */
final class SharedScan {
  private final RedisPlan plan;
  private final Audit audit;
  private final byte[] pattern;
  private long stepsLeft;
  private long inScope;
  private @Nullable String cursor = "0";

  /** {@code size} is how many keys the database has, in scope or not. */
  SharedScan(RedisPlan plan, long size, Audit audit) {
    this.plan = plan;
    this.audit = audit;
    pattern = KeysInScope.pattern(plan.scope().rules().roots());
    stepsLeft = size;
    audit.expect(size);
  }

  /** The next keys in scope, under the destination's number. Empty at the end. */
  synchronized List<Key> next(RedisConnection server, int database) throws IOException {
    List<Key> keys = List.of();
    while (keys.isEmpty() && cursor != null) {
      RedisConnection.Page page = server.scanPage(List.of("SCAN"), cursor, pattern);
      cursor = page.isLast() ? null : page.cursor();
      long steps = page.isLast() ? stepsLeft : Math.min(stepsLeft, RedisConnection.SCAN_COUNT);
      stepsLeft -= steps;
      audit.advance(steps);
      keys =
          page.items().stream()
              .map(name -> new Key(database, name.bulk().bytes()))
              .filter(key -> plan.scope().rules().inScope(key.name()))
              .toList();
    }
    inScope += keys.size();
    return keys;
  }

  synchronized long count() {
    return inScope;
  }
}
