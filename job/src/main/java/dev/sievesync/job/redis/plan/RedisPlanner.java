package dev.sievesync.job.redis.plan;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import dev.sievesync.job.config.Existing;
import dev.sievesync.job.config.JobSpec;
import dev.sievesync.job.redis.client.KeysInScope;
import dev.sievesync.job.redis.client.RedisConnection;
import dev.sievesync.job.redis.client.RedisFailures;
import dev.sievesync.job.redis.client.Reply;
import dev.sievesync.job.redis.ledger.Bookmark;
import dev.sievesync.job.redis.ledger.LedgerKeys;
import dev.sievesync.udf.keys.CommandRouter;
import dev.sievesync.udf.keys.CommandTable;
import dev.sievesync.udf.keys.KeyRules;
import dev.sievesync.udf.problem.BadInputException;
import dev.sievesync.udf.problem.Problems;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Function;

/** Checks a job against both servers, and changes nothing. */
public final class RedisPlanner {
  private static final long DEFAULT_LONGEST_ARGUMENT = 512L << 20;

  private RedisPlanner() {}

  /**
   * A job that passed its checks.
   *
   * @param bookmark empty if the job has never run
   */
  public record Planned(
      RedisPlan plan, Optional<Bookmark> bookmark, List<String> summary, List<String> details) {}

  private record Source(ServerFacts facts, CommandTable commands) {}

  public static void checkOffline(JobSpec job) {
    DatabaseChoice.of(job);
  }

  /** Throws every problem at once. */
  public static Planned plan(JobSpec job) {
    DatabaseChoice choice = DatabaseChoice.of(job);
    Problems problems = new Problems();
    Optional<Source> source =
        problems.attempt(
            () -> RedisFailures.orBadInput(job.source(), () -> surveySource(job, problems)));
    Optional<Planned> planned =
        problems
            .attempt(
                () ->
                    RedisFailures.orBadInput(
                        job.destination(), () -> surveyDestination(job, choice, source, problems)))
            .flatMap(Function.identity());
    problems.throwIfAny();
    return planned.orElseThrow();
  }

  private static Source surveySource(JobSpec job, Problems problems) throws IOException {
    try (RedisConnection server = new RedisConnection(job.source(), RedisConnection.BRIEF)) {
      ServerFacts facts = ServerFacts.ask(job.source(), server);
      Permissions.checkSource(job.source(), server, problems);
      return new Source(facts, CommandListing.read(server.call("COMMAND")));
    }
  }

  private static Optional<Planned> surveyDestination(
      JobSpec job, DatabaseChoice choice, Optional<Source> surveyed, Problems problems)
      throws IOException {
    try (RedisConnection server = new RedisConnection(job.destination(), RedisConnection.BRIEF)) {
      ServerFacts facts = ServerFacts.ask(job.destination(), server);
      LedgerKeys ledger = new LedgerKeys(job.name());
      Permissions.checkDestination(job.destination(), server, ledger, problems);
      if (surveyed.isEmpty()) {
        return Optional.empty();
      }
      Source source = surveyed.get();
      ServerChecks.check(job, choice, source.facts(), facts, problems);
      Optional<Bookmark> bookmark = Bookmark.read(server, ledger);
      Bookmark.Identity fresh =
          new Bookmark.Identity(UUID.randomUUID().toString(), scope(job, choice), sharesScope(job));
      RedisPlan plan =
          new RedisPlan(
              job.name(),
              job.source(),
              job.destination(),
              job.mode(),
              new CommandRouter(
                  job.keys(),
                  choice.among(source.facts().databases()),
                  choice.named().isEmpty() ? source.facts().databases() : Integer.MAX_VALUE,
                  source.commands()),
              facts.databases(),
              longestArgument(server),
              bookmark.map(Bookmark::identity).orElse(fresh));
      if (!plan.identity().scope().equals(fresh.scope())) {
        problems.add(
            "The job %s has run with other keys, objects or mode, and the destination holds what those chose. Put them back, or run `sievesync drop` and then run it with `existing: replace`."
                .formatted(job.name()));
      }
      if (job.existing() == Existing.MERGE && !plan.identity().sharesScope()) {
        problems.add(
            "The job %s began without `existing: merge`, so it cannot tell its own keys from others. Remove that, or run `sievesync drop` first."
                .formatted(job.name()));
      }
      if (bookmark.isEmpty() && job.mode().copies() && job.existing() == Existing.REFUSE) {
        refuseExisting(plan, server);
      }
      return Optional.of(
          new Planned(
              plan,
              bookmark,
              PlanText.summary(plan, source.facts(), facts),
              PlanText.details(plan, choice)));
    }
  }

  private static boolean sharesScope(JobSpec job) {
    return job.existing() == Existing.MERGE || !job.mode().copies();
  }

  private static String scope(JobSpec job, DatabaseChoice choice) {
    KeyRules keys = job.keys();
    String rules =
        JsonNodeFactory.instance
            .arrayNode()
            .addPOJO(keys.migrate().spelled())
            .addPOJO(keys.filter().spelled())
            .add(keys.mixedCommands().toString())
            .addPOJO(choice.named())
            .add(job.mode().copies())
            .toString();
    return UUID.nameUUIDFromBytes(rules.getBytes(UTF_8)).toString();
  }

  /** Where CONFIG is forbidden, the setting is taken to have its default. */
  private static long longestArgument(RedisConnection server) throws IOException {
    return server.attempt("CONFIG", "GET", "proto-max-bulk-len", "client-query-buffer-limit")
            instanceof Reply.Items settings
        ? settings.fields().values().stream()
            .mapToLong(Reply::number)
            .min()
            .orElse(DEFAULT_LONGEST_ARGUMENT)
        : DEFAULT_LONGEST_ARGUMENT;
  }

  private static void refuseExisting(RedisPlan plan, RedisConnection server) throws IOException {
    for (int database : plan.targets()) {
      KeysInScope.scan(
          server,
          plan.router().rules(),
          database,
          keys -> {
            throw new BadInputException(
                "%s: it already holds keys in scope, such as %s. Set `existing: replace` to remove them, or `existing: merge` to keep those that the source lacks."
                    .formatted(plan.destination(), keys.get(0)));
          });
    }
  }
}
