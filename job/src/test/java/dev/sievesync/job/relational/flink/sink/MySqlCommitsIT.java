package dev.sievesync.job.relational.flink.sink;

import dev.sievesync.job.testing.MySqlTestEngine;

class MySqlCommitsIT extends CommitStories {
  MySqlCommitsIT() {
    super(new MySqlTestEngine());
  }
}
