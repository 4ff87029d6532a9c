package dev.sievesync.job.redis.plan;

import dev.sievesync.job.config.JobSpec;
import dev.sievesync.job.redis.client.RedisUrl;
import dev.sievesync.udf.objects.DatabaseRule;
import dev.sievesync.udf.problem.BadInputException;
import dev.sievesync.udf.problem.Problems;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.IntStream;

/**
 * The databases that a job file chooses.
 *
 * @param named the destination's number by the source's; empty for all, under their own numbers
 */
record DatabaseChoice(SortedMap<Integer, Integer> named) {

  /** A number in a URL stands in for an absent DBName or NewDBName. */
  static DatabaseChoice of(JobSpec job) {
    Problems problems = new Problems();
    Optional<RedisUrl> sourceUrl = problems.attempt(() -> new RedisUrl(job.source()));
    Optional<RedisUrl> destinationUrl = problems.attempt(() -> new RedisUrl(job.destination()));
    Optional<Integer> from = sourceUrl.flatMap(RedisUrl::database);
    Optional<Integer> to = destinationUrl.flatMap(RedisUrl::database);
    SortedMap<Integer, Integer> named = new TreeMap<>();
    for (DatabaseRule rule : job.objects()) {
      problems.check(() -> add(rule, from, to, named));
    }
    if (job.objects().isEmpty() && from.isPresent()) {
      named.put(from.get(), to.orElse(from.get()));
    } else if (job.objects().isEmpty() && to.isPresent() && sourceUrl.isPresent()) {
      problems.add(
          "destination.url names database %d, but the source has several. Name one in source.url too, or remove the number to copy them all."
              .formatted(to.get()));
    }
    problems.throwIfAny();
    return new DatabaseChoice(named);
  }

  private static void add(
      DatabaseRule rule,
      Optional<Integer> from,
      Optional<Integer> to,
      Map<Integer, Integer> named) {
    if (!rule.includes().isEmpty()
        || !rule.excludes().isEmpty()
        || !rule.schemaName().isEmpty()
        || !rule.newSchemaName().isEmpty()) {
      throw new BadInputException(
          rule.where()
              + ": Redis has no schemas or tables. Keep DBName and NewDBName, and choose keys with"
              + " keys.migrate and keys.filter.");
    }
    int source = number(rule, "DBName", rule.dbName(), from);
    int target = number(rule, "NewDBName", rule.newDbName(), Optional.of(to.orElse(source)));
    Integer earlier = named.get(source);
    if (earlier != null && earlier != target) {
      throw new BadInputException(
          "%s: database %d already goes to database %d. Keep one entry, and use a second job for another copy."
              .formatted(rule.where(), source, earlier));
    }
    if (earlier == null && named.containsValue(target)) {
      throw new BadInputException(
          "%s: two databases go to database %d, where their keys could collide. Give each its own NewDBName."
              .formatted(rule.where(), target));
    }
    named.put(source, target);
  }

  private static int number(DatabaseRule rule, String key, String typed, Optional<Integer> absent) {
    if (typed.strip().matches("\\d{1,9}")) {
      return Integer.parseInt(typed.strip());
    }
    return absent
        .filter(number -> typed.isEmpty())
        .orElseThrow(
            () ->
                new BadInputException(
                    "%s: %s cannot be \"%s\". Write the number of a Redis database, such as \"0\"."
                        .formatted(rule.where(), key, typed)));
  }

  SortedMap<Integer, Integer> among(int sourceDatabases) {
    SortedMap<Integer, Integer> chosen = new TreeMap<>(named);
    if (named.isEmpty()) {
      IntStream.range(0, sourceDatabases).forEach(each -> chosen.put(each, each));
    }
    return chosen;
  }
}
