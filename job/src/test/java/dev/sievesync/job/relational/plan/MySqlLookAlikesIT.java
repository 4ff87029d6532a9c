package dev.sievesync.job.relational.plan;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sievesync.job.testing.JobProcess;
import dev.sievesync.job.testing.MySqlTestEngine;
import dev.sievesync.job.testing.Patience;
import dev.sievesync.job.testing.PostgresTestEngine;
import org.junit.jupiter.api.Test;

class MySqlLookAlikesIT extends LookAlikeStories {
  MySqlLookAlikesIT() {
    super(new MySqlTestEngine(), new PostgresTestEngine());
  }

  @Test
  void aRunningJobHoldsABackupAndTakesANewShard() throws Exception {
    String shards = "{TableName: 'shard_.*', FilterCondition: \"region = 'us'\"}";
    source.execute("CREATE TABLE shard_1 LIKE users", "CREATE TABLE marks (id int PRIMARY KEY)");
    job("{TableName: users, %s}, %s".formatted(RESTRICTED, shards), "{TableName: marks}");
    try (JobProcess job = JobProcess.run(scenario)) {
      job.awaitFollowing();
      source.execute(
          "CREATE TABLE users_bak LIKE users",
          "INSERT INTO users_bak SELECT * FROM users",
          "CREATE TABLE _vault_gho LIKE vault",
          "CREATE TABLE tags (id int PRIMARY KEY)",
          "CREATE TABLE marks_bak LIKE marks",
          "CREATE TABLE shard_2 LIKE users",
          "INSERT INTO shard_2 SELECT * FROM users");
      job.await(() -> job.output().contains("users_bak is held"));
      scenario.awaitSame("SELECT * FROM shard_2 WHERE region = 'us'", "SELECT * FROM shard_2");
      assertThat(held()).containsExactly("marks_bak", "users_bak");
      assertThat(destinationTables())
          .containsExactly("orders", "shard_1", "shard_2", "tags", "users");

      source.execute("DROP TABLE users_bak, marks_bak");
      Patience.await().untilAsserted(() -> assertThat(held()).isEmpty());
    }
  }

  @Test
  void aLedgerWithOnlyItsRoutesStillTellsWhatWasKeptBack() throws Exception {
    source.execute(
        "CREATE TABLE staff (id int PRIMARY KEY, name int, pay int, bonus int, tax int)");
    job(
        "{TableName: users, %s}, {TableName: staff, ColumnIncludes: [{ColumnName: id}]}"
            .formatted(RESTRICTED),
        "");
    scenario.sync();
    destination.execute("DROP TABLE " + scenario.ledger("known"));
    source.execute(
        "RENAME TABLE users TO users_old, staff TO crew",
        "ALTER TABLE users_old ADD COLUMN a int",
        "CREATE TABLE vault_bak LIKE vault");
    job("{TableName: users, %s}".formatted(RESTRICTED), "");

    scenario.run().failed("users_old is held", "crew is held", "vault_bak is held");
    assertThat(destinationTables()).containsExactly("orders", "staff", "users");
  }
}
