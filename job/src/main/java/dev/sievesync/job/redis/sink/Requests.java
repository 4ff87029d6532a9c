package dev.sievesync.job.redis.sink;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sievesync.job.redis.client.RedisConnection;
import dev.sievesync.job.redis.ledger.LedgerKeys;
import dev.sievesync.job.redis.ledger.Request;
import dev.sievesync.job.redis.plan.RedisPlan;
import dev.sievesync.udf.keys.Command;
import dev.sievesync.udf.keys.Key;
import dev.sievesync.udf.keys.StreamPosition;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * Serves {@code verify}. What a stopped run had taken up and not committed, the next takes again.
 */
final class Requests {
  private final RedisPlan plan;
  private final RedisConnection lookups;
  private final Applier applier;
  private final Transaction transaction;
  private final SourceValues values;
  private final Set<String> taken = new HashSet<>();

  Requests(
      RedisPlan plan,
      RedisConnection lookups,
      Applier applier,
      Transaction transaction,
      SourceValues values) {
    this.plan = plan;
    this.lookups = lookups;
    this.applier = applier;
    this.transaction = transaction;
    this.values = values;
  }

  /** Says whether there was anything new. */
  boolean serve(StreamPosition position) throws IOException {
    List<Request> requests = Request.readAll(lookups, plan.ledger());
    taken.retainAll(requests.stream().map(Request::id).toList());
    boolean any = false;
    for (Request request : requests) {
      List<Key> keys = request.decoded();
      if (request.untilMillis() < transaction.nowMillis()
          || !keys.stream().allMatch(plan.scope()::covers)) {
        remove(request);
        any = true;
      } else if (request.kind() == Request.Kind.MEND && taken.add(request.id())) {
        keys.forEach(key -> applier.stale().addAt(key, position));
        remove(request);
        any = true;
      } else if (request.kind() == Request.Kind.SET_ASIDE && taken.add(request.id())) {
        values.hold(keys, position.replicationId(), found -> setAside(request, found));
        any = true;
      }
    }
    return any;
  }

  /** Is called where the stream stands at the offset of the values. */
  private void setAside(Request request, List<SourceValues.Value> found) throws IOException {
    LedgerKeys ledger = plan.ledger();
    List<Integer> tooLarge = new ArrayList<>();
    for (int index = 0; index < found.size(); index++) {
      Key key = found.get(index).key();
      Command restore = found.get(index).as(request.sourceCopy(ledger, index).getBytes(UTF_8));
      if (restore.weight() > plan.longestArgument()) {
        tooLarge.add(index);
      } else if (!applier.stale().contains(key)) {
        // A stale key is about to be replaced, so it gets no copies, which counts as equal.
        String copy = request.destinationCopy(ledger, index);
        transaction.add(LedgerKeys.DATABASE, restore, key);
        transaction.add(
            key.database(),
            Command.of("COPY", key.name(), copy, "DB", LedgerKeys.DATABASE, "REPLACE"),
            key);
      }
    }
    transaction.addToLedger(request.answered(tooLarge).write(ledger));
  }

  private void remove(Request request) throws IOException {
    for (Command command : request.removal(plan.ledger())) {
      transaction.addToLedger(command);
    }
  }

  /** For when the open transaction is dropped. */
  void forget() {
    taken.clear();
  }
}
