package dev.sievesync.job.cli;

import static java.util.Objects.requireNonNull;

import dev.sievesync.job.config.JobSpec;
import dev.sievesync.udf.problem.BadInputException;
import java.io.IOException;
import java.net.URISyntaxException;
import java.nio.file.DirectoryNotEmptyException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Optional;
import org.apache.logging.log4j.LogManager;
import org.apache.logging.log4j.core.config.Configurator;

/** Sends Flink's log, which is off until then, to a file beside the job's state. */
final class LogFile {
  private static final String PROPERTY = "sievesync.log";

  private LogFile() {}

  /** With the log off. {@link #open} waits for it, or the log could be turned off again. */
  static synchronized void startLog4j() {
    LogManager.getContext(false);
  }

  static synchronized void open(JobSpec job) throws URISyntaxException {
    try {
      Files.createDirectories(job.localDir());
    } catch (IOException e) {
      throw new BadInputException(
          "stateDir: "
              + job.localDir()
              + " cannot be created ("
              + e
              + "). Name a folder that you may write to.");
    }
    System.setProperty(PROPERTY, job.localDir().resolve(job.name() + ".log").toString());
    Configurator.reconfigure(
        requireNonNull(LogFile.class.getResource("log4j2-run.properties")).toURI());
  }

  static Optional<String> current() {
    return Optional.ofNullable(System.getProperty(PROPERTY));
  }

  /** Removes the job's logs, and its folder unless that holds something else. */
  static void delete(JobSpec job) throws IOException {
    try (DirectoryStream<Path> logs =
        Files.newDirectoryStream(job.localDir(), job.name() + ".log{,.[0-9]}")) {
      for (Path log : logs) {
        Files.delete(log);
      }
      Files.delete(job.localDir());
    } catch (NoSuchFileException | DirectoryNotEmptyException e) {
      // Nothing of the job's is left.
    }
  }
}
