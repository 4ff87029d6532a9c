package dev.sievesync.job.relational.flink.sink;

import dev.sievesync.job.testing.PostgresTestEngine;

class PostgresCommitsIT extends CommitStories {
  PostgresCommitsIT() {
    super(new PostgresTestEngine());
  }
}
