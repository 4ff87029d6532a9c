package dev.sievesync.job.redis;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sievesync.job.config.JobFile;
import dev.sievesync.job.testing.JobProcess;
import dev.sievesync.job.testing.Outcome;
import dev.sievesync.udf.keys.KeyRules;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The checks of a Redis job that need no server. */
class RedisJobFileTest {
  private static final String REDIS = "redis://127.0.0.1";

  @TempDir Path folder;

  private Path file(String source, String destination, String rest) throws IOException {
    return Files.writeString(
        folder.resolve("job.yaml"),
        "name: shop\nsource: {url: '%s'}\ndestination: {url: '%s'}\n%s\n"
            .formatted(source, destination, rest));
  }

  private Outcome check(String source, String destination, String rest) throws IOException {
    return Outcome.of("validate", "--offline", file(source, destination, rest).toString());
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          keys: {migrate: ['hex:aea']}                      | "hex:aea" is not valid hex
          keys: {filter: ['hex:zz']}                        | keys.filter: "hex:zz" is not valid hex
          keys: {filter: ['hex:']}                          | is not valid hex
          keys: {migrate: ['shop:*']}                       | keys.migrate: "shop:*" ends in *
          keys: {filter: 'a* '}                             | Drop the star, or for keys that have one there write hex:612a20
          keys: {migrate: []}                               | for every key remove it
          keys: {migrate: ['']}                             | for every key remove it
          keys: {migrate: [{app: }]}                        | ends in a colon in quotes
          keys: {migrat: [a]}                               | Did you mean "migrate"?
          keys: {mixedCommands: drop}                       | recopy, forward
          objects: []                                       | objects is missing
          objects: [{DBName: shop}]                         | number of a Redis database
          objects: [{DBName: 0, SchemaName: a}]             | no schemas or tables
          objects: [{DBName: 0}, {DBName: 1, NewDBName: 0}] | could collide
          objects: [{DBName: 0}, {DBName: 0, NewDBName: 1}] | already goes to database 0
          """)
  void refusesBadRules(String line, String message) throws IOException {
    check(REDIS, REDIS, line).refused(message);
  }

  @Test
  void refusesMixedEngines() throws IOException {
    String sql = "jdbc:mysql://127.0.0.1";
    check(REDIS, sql, "").refused("only with Redis");
    check(sql, REDIS, "objects: [{DBName: a}]").refused("only with Redis");
    check(sql, sql, "objects: [{DBName: a}]\nkeys: {migrate: [a]}")
        .refused("keys chooses Redis keys");
  }

  @Test
  void refusesBadUrlsWithoutShowingThem() throws IOException {
    assertThat(
            check("redis://hunter2@127.0.0.1", REDIS + "?hunter2", "")
                .refused("not a Redis URL", "option")
                .output())
        .doesNotContain("hunter2");
    check(REDIS, REDIS + "/2", "").refused("the source has several");
    check(REDIS + "/1", REDIS + "/2", "").succeeded();
  }

  @Test
  void readsPrefixesAsLiteralBytesOnePerLine() throws IOException {
    KeyRules rules =
        JobFile.read(
                file(
                    REDIS,
                    REDIS,
                    "keys:\n  migrate: |\n    \\xae\\xac\n\n    hex:00FF2a\n    007\n"))
            .keys();
    assertThat(rules.migrate().formatted()).containsExactly("007", "\\xae\\xac", "hex:00ff2a");
    assertThat(rules.inScope(new byte[] {(byte) 0xae, (byte) 0xac})).isFalse();
    assertThat(rules.inScope(new byte[] {0, -1, '*', 5})).isTrue();
  }

  @Test
  void theExampleIsValid() {
    Outcome.of(
            "validate", "--offline", JobProcess.HOME.resolve("conf/redis-prefixes.yaml").toString())
        .succeeded();
  }
}
