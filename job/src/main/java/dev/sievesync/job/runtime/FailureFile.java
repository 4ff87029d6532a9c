package dev.sievesync.job.runtime;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.type.TypeReference;
import dev.sievesync.job.config.JobSpec;
import dev.sievesync.job.runtime.report.LastRun;
import dev.sievesync.job.support.Json;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Keeps a run's failure in the job's local folder, if the destination could not take it. */
public final class FailureFile {
  private static final Logger LOG = LoggerFactory.getLogger(FailureFile.class);

  private final Path file;

  public FailureFile(JobSpec job) {
    file = job.localDir().resolve(job.name() + ".failure");
  }

  void write(LastRun run) {
    try {
      Files.createDirectories(requireNonNull(file.getParent()));
      Files.writeString(file, Json.write(run));
    } catch (IOException e) {
      LOG.warn("The failure could not be kept for status", e);
    }
  }

  public Optional<LastRun> read() {
    try {
      return Optional.of(Json.read(Files.readString(file), new TypeReference<LastRun>() {}));
    } catch (IOException | UncheckedIOException e) {
      return Optional.empty();
    }
  }

  void delete() {
    try {
      Files.deleteIfExists(file);
    } catch (IOException e) {
      LOG.warn("An earlier run's failure could not be removed", e);
    }
  }
}
