package dev.sievesync.job.redis.plan;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sievesync.job.config.JobFile;
import dev.sievesync.job.config.JobSpec;
import dev.sievesync.job.redis.client.Info;
import dev.sievesync.job.testing.JobProcess;
import dev.sievesync.udf.problem.Problems;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Pairs of versions that the one Redis of the tests cannot stand in for. */
class ServerChecksTest {
  private static void check(int sourceRdb, int destinationRdb) {
    JobSpec job = JobFile.read(JobProcess.HOME.resolve("conf/redis-prefixes.yaml"));
    Problems problems = new Problems();
    ServerChecks.check(
        job, DatabaseChoice.of(job), facts("a", sourceRdb), facts("b", destinationRdb), problems);
    problems.throwIfAny();
  }

  private static ServerFacts facts(String id, int rdbVersion) {
    return new ServerFacts(new Info(Map.of("role", "master", "master_replid", id)), rdbVersion, 16);
  }

  @Test
  void refusesAnUnknownRdbVersion() {
    assertThatThrownBy(() -> check(80, 80))
        .hasMessageContainingAll("source", "RDB version 80", "up to version 12");
  }

  @Test
  void refusesOnlyADestinationOlderThanTheSource() {
    check(10, 12);
    assertThatThrownBy(() -> check(12, 10))
        .hasMessageContainingAll("too old", "Upgrade the destination");
  }
}
