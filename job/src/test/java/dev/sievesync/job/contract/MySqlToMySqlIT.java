package dev.sievesync.job.contract;

import dev.sievesync.job.testing.MySqlTestEngine;
import dev.sievesync.job.testing.OnRequest;

@OnRequest({
  "Crashes",
  "OnCluster",
  "killsUnderLoad",
  "shardsMergeAndOne",
  "rowsThatWereThere",
  "aRunningJobTakesNewTables",
  "aDroppedTable",
  "anIncrementalJobMisses",
  "aCollisionInTheLog"
})
class MySqlToMySqlIT extends SyncContract {
  MySqlToMySqlIT() {
    super(new MySqlTestEngine(), new MySqlTestEngine());
  }
}
