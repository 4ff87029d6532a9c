package dev.sievesync.job.redis.sink;

import static java.util.Objects.requireNonNull;

import dev.sievesync.job.redis.client.RedisConnection;
import dev.sievesync.job.redis.client.Reply;
import dev.sievesync.job.redis.ledger.LedgerKeys;
import dev.sievesync.udf.change.Wire;
import dev.sievesync.udf.keys.Command;
import dev.sievesync.udf.keys.Key;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.apache.flink.core.memory.DataInputDeserializer;
import org.apache.flink.core.memory.DataOutputSerializer;

/**
 * The keys that the open transaction writes. They are saved with it and stay until the next one,
 * because Redis commits a transaction even if a command in it fails, and the reply that says so may
 * never be read. A restart recopies them, so it cannot pass over an error.
 */
final class WrittenKeys {
  private final LedgerKeys ledger;
  private final RedisConnection lookups;
  private Set<Key> keys = new HashSet<>();
  private boolean awaitsConfirmation;

  WrittenKeys(LedgerKeys ledger, RedisConnection lookups) {
    this.ledger = ledger;
    this.lookups = lookups;
  }

  /** Those of the last run's last transaction, unless that run saw it go well. */
  List<Key> unconfirmed() throws IOException {
    List<Key> found = new ArrayList<>();
    Reply saved = lookups.call("GET", ledger.unconfirmed());
    if (!saved.isNull()) {
      DataInputDeserializer in = new DataInputDeserializer(saved.bulk().bytes());
      while (in.available() > 0) {
        found.add(Key.decode(requireNonNull(Wire.readBytes(in))));
      }
    }
    awaitsConfirmation = !found.isEmpty();
    return found;
  }

  void add(Key key) {
    keys.add(key);
  }

  Set<Key> all() {
    return keys;
  }

  List<Key> in(int database) {
    return keys.stream().filter(key -> key.database() == database).toList();
  }

  boolean awaitsConfirmation() {
    return awaitsConfirmation;
  }

  void save(Transaction transaction) throws IOException {
    DataOutputSerializer out = new DataOutputSerializer(1 << 10);
    for (Key key : keys) {
      Wire.writeBytes(key.encode(), out);
    }
    awaitsConfirmation = !keys.isEmpty();
    transaction.add(
        LedgerKeys.DATABASE,
        awaitsConfirmation
            ? Command.of("SET", ledger.unconfirmed(), out.getCopyOfBuffer())
            : Command.of("UNLINK", ledger.unconfirmed()),
        null);
  }

  /** A new set, since one that has once been large stays slow to walk. */
  void clear() {
    keys = new HashSet<>();
  }
}
