package dev.sievesync.job.config;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sievesync.job.testing.JobProcess;
import dev.sievesync.job.testing.MySqlTestEngine;
import dev.sievesync.job.testing.PostgresTestEngine;
import dev.sievesync.job.testing.Stories;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SecretFileIT extends Stories {
  SecretFileIT() {
    super(new MySqlTestEngine(), new PostgresTestEngine());
  }

  @Test
  void aPasswordComesFromAMountedFile(@TempDir Path mount) throws IOException {
    source.execute("CREATE TABLE t (id int PRIMARY KEY)");
    Path file = Files.writeString(mount.resolve("password"), source.server.password() + "\n");
    scenario.sourceLogin(source.url(), source.server.user(), "${MOUNTED}");
    scenario.wholeJob();

    try (JobProcess job =
        new JobProcess(
            Map.of("MOUNTED_FILE", file.toString()), "validate", scenario.file.toString())) {
      assertThat(job.end().succeeded("1 table").output()).doesNotContain(source.server.password());
    }
  }
}
