package dev.sievesync.job.contract;

import dev.sievesync.job.testing.MariaDbTestEngine;

class MySqlToMySqlIT extends SyncContract {
  MySqlToMySqlIT() {
    super(new MariaDbTestEngine(), new MariaDbTestEngine());
  }
}
