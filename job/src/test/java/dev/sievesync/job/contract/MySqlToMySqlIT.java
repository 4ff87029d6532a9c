package dev.sievesync.job.contract;

import dev.sievesync.job.testing.MySqlTestEngine;

class MySqlToMySqlIT extends SyncContract {
  MySqlToMySqlIT() {
    super(new MySqlTestEngine(), new MySqlTestEngine());
  }
}
