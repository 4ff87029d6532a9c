package dev.sievesync.job.contract;

import dev.sievesync.job.testing.MariaDbTestEngine;
import dev.sievesync.job.testing.PostgresTestEngine;

class MySqlToPostgresIT extends SyncContract {
  MySqlToPostgresIT() {
    super(new MariaDbTestEngine(), new PostgresTestEngine());
  }
}
