package dev.sievesync.job.relational.lifecycle;

import dev.sievesync.job.testing.AlsoOnNewest;
import dev.sievesync.job.testing.MySqlTestEngine;
import dev.sievesync.job.testing.PostgresTestEngine;
import org.junit.jupiter.api.Nested;

/** The stories on each engine as a source and as a destination. */
class OwnLifeIT {
  @Nested
  @AlsoOnNewest
  class FromMySql extends OwnLifeStories {
    FromMySql() {
      super(new MySqlTestEngine(), new PostgresTestEngine());
    }
  }

  @Nested
  class FromPostgres extends OwnLifeStories {
    FromPostgres() {
      super(new PostgresTestEngine(), new MySqlTestEngine());
    }
  }
}
