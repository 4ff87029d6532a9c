package dev.sievesync.job.contract;

import dev.sievesync.job.testing.PostgresTestEngine;

class PostgresToPostgresIT extends SyncContract {
  PostgresToPostgresIT() {
    super(new PostgresTestEngine(), new PostgresTestEngine());
  }
}
