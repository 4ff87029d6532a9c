package dev.sievesync.job.run;

import dev.sievesync.job.config.JobSpec;
import dev.sievesync.udf.problem.BadInputException;
import dev.sievesync.udf.problem.CannotContinueException;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.flink.core.fs.FileStatus;
import org.apache.flink.core.fs.FileSystem;
import org.apache.flink.core.fs.Path;
import org.apache.flink.runtime.checkpoint.Checkpoints;
import org.apache.flink.util.FileUtils;

/** A job's checkpoints and savepoints, under {@code <stateDir>/<name>.state/<incarnation>}. */
public final class StateDirectory {
  private static final String METADATA = "_metadata";

  private final Path root;
  private final java.nio.file.Path temporary;

  public StateDirectory(JobSpec job) {
    root = new Path(job.stateDir(), job.name() + ".state");
    temporary = job.localDir().resolve(job.name() + ".tmp");
  }

  /** A local folder for files that no later run needs. */
  java.nio.file.Path temporaryFolder() {
    return temporary;
  }

  /** Refuses a location that Flink cannot reach. */
  void check() {
    try {
      root.getFileSystem();
    } catch (IOException e) {
      throw new BadInputException("stateDir: Flink cannot use " + root + ": " + e.getMessage());
    }
  }

  public String folderOf(String incarnation) {
    return new Path(root, incarnation).toString();
  }

  /**
   * Finds the newest complete checkpoint or savepoint of an incarnation, and removes all others.
   */
  public Optional<String> keepLatest(String incarnation) throws IOException {
    FileSystem files = root.getFileSystem();
    Path folder = new Path(root, incarnation);
    files.mkdirs(folder);
    if (!files.isDistributedFS()) {
      // A checkpoint holds rows.
      Files.setPosixFilePermissions(
          java.nio.file.Path.of(root.getPath()), PosixFilePermissions.fromString("rwx------"));
    }
    for (FileStatus other : files.listStatus(root)) {
      if (!other.getPath().getName().equals(incarnation)) {
        files.delete(other.getPath(), true);
      }
    }
    NavigableMap<Long, Path> complete = new TreeMap<>();
    List<Path> snapshots =
        Stream.of(files.listStatus(folder))
            .map(FileStatus::getPath)
            .filter(path -> path.getName().matches("(chk|savepoint)-.*"))
            .toList();
    for (Path snapshot : snapshots) {
      // Flink puts the metadata in place last, by renaming it.
      if (files.exists(new Path(snapshot, METADATA))) {
        complete.put(checkpointId(files, snapshot), snapshot);
      }
    }
    Optional<Path> latest = Optional.ofNullable(complete.lastEntry()).map(Map.Entry::getValue);
    for (Path snapshot : snapshots) {
      if (!latest.equals(Optional.of(snapshot))) {
        files.delete(snapshot, true);
      }
    }
    return latest.map(Path::toString);
  }

  private static long checkpointId(FileSystem files, Path snapshot) {
    try (DataInputStream in = new DataInputStream(files.open(new Path(snapshot, METADATA)))) {
      return Checkpoints.loadCheckpointMetadata(
              in, StateDirectory.class.getClassLoader(), snapshot.toString())
          .getCheckpointId();
    } catch (IOException e) {
      throw new CannotContinueException(
          snapshot
              + ": the saved state is damaged ("
              + e
              + "). Remove that folder to resume from what is left, if the source still has the"
              + " changes.",
          e);
    }
  }

  /** Says whether there was anything. */
  public boolean delete() {
    try {
      FileUtils.deleteDirectory(temporary.toFile());
      return root.getFileSystem().exists(root) && root.getFileSystem().delete(root, true);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public String toString() {
    return root.toString();
  }
}
