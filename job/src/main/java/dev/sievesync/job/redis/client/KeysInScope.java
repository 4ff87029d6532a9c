package dev.sievesync.job.redis.client;

import dev.sievesync.udf.keys.Key;
import dev.sievesync.udf.keys.KeyRules;
import java.io.IOException;
import java.util.List;
import org.apache.flink.util.function.ThrowingConsumer;

/** Lists the keys in scope that a server holds. */
public final class KeysInScope {
  private KeysInScope() {}

  /** Gives them in pages that are not empty, and leaves {@code database} selected. */
  public static void scan(
      RedisConnection server,
      KeyRules rules,
      int database,
      ThrowingConsumer<List<Key>, IOException> page)
      throws IOException {
    server.call("SELECT", database);
    server.scan(
        List.of("SCAN"),
        "*",
        names -> {
          List<Key> keys =
              names.stream()
                  .map(name -> name.bulk().bytes())
                  .filter(rules::inScope)
                  .map(name -> new Key(database, name))
                  .toList();
          if (!keys.isEmpty()) {
            page.accept(keys);
          }
        });
  }
}
