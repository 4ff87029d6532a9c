package dev.sievesync.job.relational.plan;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sievesync.job.testing.MySqlTestEngine;
import dev.sievesync.job.testing.PostgresTestEngine;
import org.junit.jupiter.api.Test;

class PostgresLookAlikesIT extends LookAlikeStories {
  PostgresLookAlikesIT() {
    super(new PostgresTestEngine(), new MySqlTestEngine());
  }

  @Test
  void aRenamedTableIsKnownWhateverBecomesOfItsColumns() throws Exception {
    job("{TableName: users, %s}".formatted(RESTRICTED), "");
    scenario.sync();
    source.execute(
        "ALTER TABLE users RENAME TO people",
        "ALTER TABLE people RENAME region TO area",
        "ALTER TABLE people RENAME card TO pan");
    scenario.run().failed("people is held");
    assertThat(destinationTables()).containsExactly("orders", "users");
  }
}
