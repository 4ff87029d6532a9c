package dev.sievesync.job.redis;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sievesync.job.config.JobFile;
import dev.sievesync.job.config.JobSpec;
import dev.sievesync.job.demo.ThrowawayProcess;
import dev.sievesync.job.engine.jdbc.Failures;
import dev.sievesync.job.testing.JobProcess;
import dev.sievesync.job.testing.Outcome;
import dev.sievesync.job.testing.TestCertificate;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** What validate refuses, and the ways of connecting. */
class RedisChecksIT extends RedisStories {
  @Test
  void printsThePlanAndChangesNothing() throws Exception {
    source.run("SET app:a 1");
    Outcome.of("validate", job(APP_KEYS, "objects: [{DBName: 0, NewDBName: 3}]"))
        .succeeded("0 -> 3", "\"app:private\"", "recopy", "is valid");
    assertThat(destination.client.info("keyspace")).doesNotContain("keys=");
    assertThat(source.info("sync_full")).isEqualTo("0");
  }

  @Test
  void refusesAnEmptyClusterAndAWrongPasswordAtOnce() throws Exception {
    try (Side cluster =
        new Side("cluster-enabled yes", "cluster-port " + ThrowawayProcess.freePort())) {
      Outcome outcome =
          Outcome.of(
                  "validate",
                  jobBetween(
                      "shop",
                      endpoint(cluster),
                      "{url: 'redis://:hunter2@127.0.0.1:" + destination.server.port() + "'}"))
              .refused(
                  "2 problems", "No node of the cluster has a slot", "Check user and password");
      assertThat(outcome.output()).doesNotContain("hunter2");
    }
  }

  @Test
  void refusesAServerThatIsDown() throws Exception {
    destination.server.stop();
    Outcome.of("validate", job())
        .refused("destination", "Connection refused", "Check the host and port");
    JobSpec job = JobFile.read(Path.of(job()));
    assertThatThrownBy(() -> new RedisJobs().validate(job))
        .as("a run that plans again waits for the server")
        .matches(Failures::mayPass);
  }

  @Test
  void refusesADestinationThatCannotKeepThePromise() throws Exception {
    destination.run(
        "CONFIG SET maxmemory 1gb maxmemory-policy allkeys-lru",
        "REPLICAOF 127.0.0.1 " + source.server.port());
    Outcome.of("validate", job("objects: [{DBName: 16, NewDBName: 20}]"))
        .refused("noeviction", "is a replica", "no database 16", "no database 20");
  }

  @Test
  void refusesToWriteIntoTheKeysThatItReads() throws Exception {
    String alias = endpoint(source).replace("127.0.0.1", "localhost");
    Outcome.of("validate", jobBetween("loop", endpoint(source), alias))
        .refused("write into the keys that it reads");
  }

  @Test
  void refusesAChangedModeAndAnEditThatItMayNotScanFor() throws Exception {
    sync(job(APP_KEYS)).succeeded();
    sync(job(APP_KEYS, "mode: incremental"))
        .refused("began without `mode: incremental`", "sievesync drop");
    source.run("ACL SETUSER default -scan");
    sync(job("keys: {migrate: [app]}")).refused("+scan");
  }

  @Test
  void runsWithThePermissionsThatTheManualLists() throws Exception {
    source.run(
        "ACL SETUSER reader on >sesame-1 ~app:* +info +command +select +multi +exec +discard +ping",
        "SET app:a 1",
        "SET tmp 2");
    destination.run("ACL SETUSER writer on >sesame-2 ~app:* +@all -@admin");
    String job =
        jobBetween(
            "shop",
            "{url: '%s', user: reader, password: '${READER}'}".formatted(source.server.url()),
            "{url: '%s'}".formatted(destination.server.url().replace("//", "//writer:sesame-2@")),
            APP_KEYS);
    Map<String, String> environment = Map.of("READER", "sesame-1");
    try (JobProcess process = new JobProcess(environment, "validate", job)) {
      process
          .end()
          .refused(
              "+psync", "+replconf", "+dump", "+pexpiretime", "~__sievesync:*", "&__sievesync:*");
    }
    source.run("ACL SETUSER reader +psync +replconf +dump +pexpiretime");
    destination.run("ACL SETUSER writer ~__sievesync:* &__sievesync:*");
    try (JobProcess process = new JobProcess(environment, "run", job)) {
      process.awaitFollowing();
      source.run("RENAME tmp app:b");
      awaitApplied(process);
      String verifiable =
          Files.writeString(
                  folder.resolve("verify.yaml"),
                  Files.readString(Path.of(job)).replace("${READER}", "sesame-1"))
              .toString();
      Outcome.of("verify", verifiable).refused("+scan", "+watch", "+time");
      source.run("ACL SETUSER reader +@read +watch +time");
      destination.run("DEL app:a");
      Outcome.of("verify", verifiable, "--repair").succeeded("Repaired 1");
      process.signal("TERM");
      assertThat(process.end().succeeded().output()).doesNotContain("sesame");
    }
    assertMirrors();
    try (Stream<Path> files = Files.walk(folder.resolve(".sievesync"))) {
      assertThat(files.filter(Files::isRegularFile))
          .hasSizeGreaterThan(1)
          .allSatisfy(
              file -> assertThat(Files.readString(file, ISO_8859_1)).doesNotContain("sesame"));
    }
  }

  @Test
  void speaksTlsAndChecksTheCertificate() throws Exception {
    TestCertificate certificate = TestCertificate.create(folder.resolve("client.p12"));
    String options = Side.tlsOptions(certificate);
    String from = secure(source, certificate);
    String to = secure(destination, certificate);
    source.run("SET app:a 1");

    Outcome refusal =
        Outcome.of(
                "validate",
                jobBetween(
                    "shop", from.formatted("127.0.0.1", ""), to.formatted("localhost", options)))
            .refused("2 problems", "valid certification path", "localhost", "cacert=FILE");
    assertThat(refusal.output()).doesNotContain(TestCertificate.PASSWORD);

    String job =
        jobBetween(
            "shop", from.formatted("127.0.0.1", options), to.formatted("127.0.0.1", options));
    sync(job).succeeded();
    source.run("INCR app:a");
    sync(job).succeeded();
    assertMirrors();
  }

  /** Opens a TLS port, and gives its endpoint with places for a host and for options. */
  private static String secure(Side side, TestCertificate certificate) throws Exception {
    int port = side.openTlsPort(certificate);
    return "{url: 'rediss://%s:" + port + "%s', password: '" + side.server.password() + "'}";
  }
}
