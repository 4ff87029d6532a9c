package dev.sievesync.job.relational.flink.copy;

import dev.sievesync.job.testing.MySqlTestEngine;
import dev.sievesync.job.testing.PostgresTestEngine;
import dev.sievesync.job.testing.Scenario;
import dev.sievesync.job.testing.TestEngine;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CappedCopyIT {
  @Test
  void fromMariaDb(@TempDir Path folder) throws Exception {
    copyInSeveralSteps(new MySqlTestEngine(), folder);
  }

  @Test
  void fromPostgres(@TempDir Path folder) throws Exception {
    copyInSeveralSteps(new PostgresTestEngine(), folder);
  }

  private static void copyInSeveralSteps(TestEngine from, Path folder) throws Exception {
    try (Scenario scenario = new Scenario(from, new PostgresTestEngine(), folder)) {
      scenario.source.execute(
          "CREATE TABLE t (a int, b int, PRIMARY KEY (a, b))",
          "INSERT INTO t SELECT n % 40, n FROM " + from.series(1_500),
          "CREATE TABLE keyless (b int)",
          "INSERT INTO keyless SELECT n % 7 FROM " + from.series(150));
      scenario.job(
          "AllTable: true, TableIncludes: [{TableName: t, FilterCondition: 'b % 3 > 0'}]",
          "mode: full", "copyRowsPerSecond: 800");

      scenario.sync();

      scenario.assertSame("SELECT * FROM t WHERE b % 3 > 0", "SELECT * FROM t");
      scenario.assertSame("SELECT * FROM keyless");
    }
  }
}
