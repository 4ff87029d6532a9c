package dev.sievesync.job.redis.plan;

import dev.sievesync.job.redis.client.Info;
import dev.sievesync.job.redis.client.RedisConnection;
import dev.sievesync.job.redis.client.RedisFailures;
import dev.sievesync.job.redis.client.Reply;
import dev.sievesync.job.redis.ledger.Feed;
import dev.sievesync.job.redis.ledger.KeyScope;
import dev.sievesync.job.redis.ledger.LedgerKeys;
import dev.sievesync.udf.keys.KeyRules;
import dev.sievesync.udf.problem.BadInputException;
import dev.sievesync.udf.problem.CannotContinueException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Finds chains of jobs that would bring a key's changes back to where they were made. A job can ask
 * only its own two servers, so each passes on what it finds at its source in its {@link Feed}.
 */
public final class Cycles {
  private static final Logger LOG = LoggerFactory.getLogger(Cycles.class);

  private final RedisPlan plan;
  private final List<Feed.Path> paths = new ArrayList<>();
  private boolean denied;

  private Cycles(RedisPlan plan) {
    this.plan = plan;
  }

  static Cycles ask(RedisPlan plan) {
    return RedisFailures.ask(plan.source(), new Cycles(plan)::read);
  }

  private Cycles read(RedisConnection source) throws IOException {
    paths.add(
        new Feed.Path(
            identity(Info.of(source.call("INFO"))), List.of(plan.name()), List.of(plan.scope())));
    denied =
        isDenied(source.attempt("HGETALL", LedgerKeys.FEEDS))
            || isDenied(source.attempt("GET", plan.ledger().bookmark()));
    if (!denied) {
      Feed.readLive(source).values().stream()
          .flatMap(feed -> feed.paths().stream())
          .map(
              path ->
                  new Feed.Path(
                      path.server(),
                      with(path.jobs(), plan.name()),
                      with(path.scopes(), plan.scope())))
          .filter(path -> plan.targets().stream().anyMatch(target -> path.originOf(target) >= 0))
          .filter(path -> KeyScope.haveCommonKey(path.scopes()))
          .forEach(paths::add);
    }
    return this;
  }

  private static boolean isDenied(Reply reply) {
    return reply instanceof Reply.Refusal refusal && !refusal.mayPass();
  }

  private static <T> List<T> with(List<T> list, T last) {
    return Stream.concat(list.stream(), Stream.of(last)).toList();
  }

  /** The run id lasts until a restart. The replication id is shared with the server's replicas. */
  private static List<String> identity(Info server) {
    return Stream.of("run_id", "master_replid")
        .map(server::text)
        .filter(id -> !id.isEmpty())
        .toList();
  }

  Optional<String> problem(Info destination) {
    return paths.stream()
        .filter(path -> path.jobs().size() > 1)
        .filter(path -> !Collections.disjoint(path.server(), identity(destination)))
        .filter(path -> plan.targets().stream().anyMatch(target -> path.originOf(target) == target))
        .findFirst()
        .map(
            path ->
                "The jobs %s form a cycle: a change to a key at %s would come back to it, again and again. Run `sievesync drop` for one of them, or give them keys or databases that do not overlap. If one was dropped already, run those after it once, in this order."
                    .formatted(String.join(", ", path.jobs()), plan.destination()));
  }

  Optional<String> note() {
    return denied
        ? Optional.of(
            "The source's user may not read which jobs write to it, so a cycle of jobs would go"
                + " unnoticed. Run: ACL SETUSER <user> +get +hgetall %R~"
                + KeyRules.BOOKKEEPING
                + "*")
        : Optional.empty();
  }

  /** Refuses a cycle, and otherwise brings the job's feed up to date. The caller holds its lock. */
  public static void announce(RedisPlan plan) {
    Cycles found = ask(plan);
    RedisFailures.ask(
        plan.destination(),
        destination -> {
          Optional<String> problem = found.problem(Info.of(destination.call("INFO")));
          if (problem.isPresent()) {
            throw new CannotContinueException(problem.get());
          }
          new Feed(plan.mode().follows(), found.paths).write(destination, plan.name());
          return true;
        });
  }

  /** As {@link #announce}, beside a running job, which itself reports a server that is away. */
  public static void watch(RedisPlan plan) {
    try {
      announce(plan);
    } catch (BadInputException e) {
      LOG.debug("The job could not look for a cycle", e);
    }
  }
}
