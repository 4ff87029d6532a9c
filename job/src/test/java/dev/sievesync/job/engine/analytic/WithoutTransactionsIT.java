package dev.sievesync.job.engine.analytic;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.sievesync.job.testing.MySqlTestEngine;
import dev.sievesync.job.testing.Outcome;
import dev.sievesync.job.testing.Stories;
import dev.sievesync.job.testing.analytic.AnalyticMySqlTestEngine;
import dev.sievesync.job.testing.analytic.Tap;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

/** From MariaDB into AnalyticDB for MySQL, where each statement stands alone. */
class WithoutTransactionsIT extends Stories {
  private static final Pattern WRITE =
      Pattern.compile(
          "(?s)(?!.*sievesync_(lease|reports))((REPLACE|INSERT|UPDATE|DELETE|CREATE|ALTER|DROP)[^(=]*).*");
  private static final String SHARDS = "SELECT * FROM shard1 UNION ALL SELECT * FROM shard2";

  WithoutTransactionsIT() {
    super(new MySqlTestEngine(), new AnalyticMySqlTestEngine());
  }

  @Test
  void aJobThatStopsAtEachOfItsWritesEndsRight() throws Exception {
    assumeTrue(scenario.gateway instanceof Tap, "Only a stand-in's statements can be refused");
    source.execute(
        "CREATE TABLE shard1 (id int PRIMARY KEY, n int)",
        "CREATE TABLE shard2 LIKE shard1",
        "INSERT INTO shard1 VALUES (1, 0), (2, 0), (3, 0)",
        "INSERT INTO shard2 VALUES (11, 0), (12, 0)");
    scenario.parallelism(1);
    scenario.job("TableIncludes: [{TableName: \"shard.\", NewTableName: merged}]");
    assertThat(syncThroughStops()).anyMatch(write -> write.startsWith("CREATE TABLE"));

    source.execute("DELETE FROM shard1 WHERE id = 1", "UPDATE shard1 SET id = 4 WHERE id = 2");
    assertThat(syncThroughStops())
        .anyMatch(write -> write.startsWith("DELETE FROM") && write.contains("owners"));
    scenario.assertSame(SHARDS, "SELECT * FROM merged");

    source.execute("TRUNCATE TABLE shard2", "INSERT INTO shard2 VALUES (13, 1)");
    assertThat(syncThroughStops())
        .anyMatch(write -> write.contains("LEFT JOIN"))
        .anyMatch(write -> write.contains("SET generation"));
    source.execute("UPDATE shard2 SET n = 2");
    scenario.sync();
    scenario.assertSame(SHARDS, "SELECT * FROM merged");
  }

  /** Each run stops before the first write that no run has stopped before. Returns those writes. */
  private Set<String> syncThroughStops() {
    Tap tap = (Tap) scenario.gateway;
    Set<String> stops = ConcurrentHashMap.newKeySet();
    while (true) {
      AtomicBoolean stopped = new AtomicBoolean();
      tap.refuse(
          statement -> {
            Matcher write = WRITE.matcher(statement);
            return write.matches()
                && (stopped.get() || (stops.add(write.group(2)) && !stopped.getAndSet(true)));
          });
      Outcome run = scenario.run();
      if (!stopped.get()) {
        run.succeeded();
        tap.refuse(statement -> false);
        return stops;
      }
    }
  }

  @Test
  void typesThatTheEngineLacksKeepTheirValuesAndCascadesAreFollowed() throws Exception {
    source.execute(
        "CREATE TABLE parent (id int PRIMARY KEY)",
        "CREATE TABLE t (id bit(4) PRIMARY KEY, parent int, big bigint unsigned, span time, e"
            + " enum('a','b'), at timestamp(3) NULL, day date, wide decimal(60,20), FOREIGN KEY"
            + " (parent) REFERENCES parent (id) ON DELETE CASCADE)",
        "INSERT INTO parent VALUES (1), (2)",
        "INSERT INTO t VALUES (1, 1, 18446744073709551615, '-838:59:59', 'b', '2020-01-01"
            + " 00:00:00.120', '0000-00-00', 0.00000000000000000001), (2, 2, 0, NULL, NULL, NULL,"
            + " NULL, 1.5), (3, 1, 0, NULL, NULL, NULL, '2020-02-02', 1.5)");
    scenario.job("TableIncludes: [{TableName: t}]", "unfitValues: set-null");
    scenario.run().succeeded("keeps its fractions of a second", "is decimal(38,18)");
    source.execute("DELETE FROM parent WHERE id = 2");
    scenario.sync();

    assertThat(destination.rows("SELECT * FROM t ORDER BY id"))
        .containsExactly(
            "0001|1|18446744073709551615|-838:59:59|b|2020-01-01 00:00:00.120|<null>|<null>",
            "0011|1|0|<null>|<null>|<null>|2020-02-02|1.500000000000000000");
    scenario.command("verify").succeeded();
  }
}
