package dev.sievesync.job.runtime;

import dev.sievesync.job.config.JobFile;
import dev.sievesync.job.config.JobSpec;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** A job for tests that never connect to its servers. */
final class ServerlessJob {
  private static final String FILE =
      """
      name: shop
      source: {url: "jdbc:mysql://127.0.0.1:1", user: a, password: b}
      destination: {url: "jdbc:mysql://127.0.0.1:2", user: a, password: b}
      objects: [{DBName: shop}]
      """;

  private ServerlessJob() {}

  /** Writes its file into a folder, with some more lines, and reads it. */
  static JobSpec in(Path folder, String... settings) throws IOException {
    return JobFile.read(
        Files.writeString(folder.resolve("job.yaml"), FILE + String.join("\n", settings)));
  }
}
