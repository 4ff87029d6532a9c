package dev.sievesync.job.runtime;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sievesync.job.config.Endpoint;
import dev.sievesync.job.config.JobSpec;
import dev.sievesync.job.support.Digest;
import dev.sievesync.udf.problem.BadInputException;
import dev.sievesync.udf.problem.CannotContinueException;
import java.io.DataInputStream;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.apache.flink.core.fs.FileStatus;
import org.apache.flink.core.fs.FileSystem;
import org.apache.flink.core.fs.Path;
import org.apache.flink.runtime.checkpoint.Checkpoints;
import org.apache.flink.util.ExceptionUtils;
import org.apache.flink.util.FileUtils;

/**
 * A job's checkpoints and savepoints, under {@code <stateDir>/<name>.state/<incarnation>}. Two jobs
 * of one name can be given the same folder, so a file in it says which destination it is for.
 */
public final class StateDirectory {
  private static final int MOST_LISTINGS = 5;
  private static final String METADATA = "_metadata";
  private static final String OWNER = "destination";

  private final JobSpec job;
  private final Path root;
  private final java.nio.file.Path temporary;

  public StateDirectory(JobSpec job) {
    this.job = job;
    root = new Path(job.stateDir(), job.name() + ".state");
    temporary = job.localDir().resolve(job.name() + ".tmp");
  }

  /** A local folder for files that no later run needs. */
  java.nio.file.Path temporaryFolder() {
    return temporary;
  }

  /** Refuses a location that Flink cannot reach, or a local one that cannot be written. */
  void check() {
    StateDisk.requireWritable(job.localDir());
    if ("file".equals(root.toUri().getScheme())) {
      StateDisk.requireWritable(java.nio.file.Path.of(root.getPath()));
    }
    try {
      root.getFileSystem();
    } catch (IOException e) {
      throw new BadInputException("stateDir: Flink cannot use " + root + ": " + e.getMessage());
    }
  }

  /** Throws if a failure comes from a local disk that cannot take the job's files. */
  void blameDisk(Throwable failure) {
    StateDisk.blame(job.localDir(), failure);
    if ("file".equals(root.toUri().getScheme())) {
      StateDisk.blame(java.nio.file.Path.of(root.getPath()), failure);
    }
  }

  /** Whether the job has ever been started from here. */
  public boolean exists() {
    try {
      return root.getFileSystem().exists(root);
    } catch (IOException e) {
      return false;
    }
  }

  public String folderOf(String incarnation) {
    return new Path(root, incarnation).toString();
  }

  /** Whether the folder holds the state of a job other than this one. */
  public boolean isAnothers(JobIdentity identity) {
    try {
      FileSystem files = root.getFileSystem();
      List<String> saved =
          Stream.of(files.exists(root) ? files.listStatus(root) : new FileStatus[0])
              .filter(FileStatus::isDir)
              .map(folder -> folder.getPath().getName())
              .toList();
      // The incarnation decides first, since a destination may get a new address.
      if (saved.isEmpty() || !Collections.disjoint(saved, identity.incarnations())) {
        return false;
      }
      if (!files.exists(new Path(root, OWNER))) {
        // Release 0.1.0 named no owner, and drew a folder's name at random if the job only copied.
        return job.mode().follows() || identity.incarnations().isEmpty();
      }
      try (InputStream in = files.open(new Path(root, OWNER))) {
        return !new String(in.readAllBytes(), UTF_8).equals(owner(identity));
      }
    } catch (IOException e) {
      throw new BadInputException("stateDir: " + root + " cannot be read: " + e.getMessage(), e);
    }
  }

  public void refuseAnothers(JobIdentity identity) {
    if (isAnothers(identity)) {
      throw new BadInputException(
          "stateDir: %s holds the state of another job named %s, which this job's destination does not know. Give one of the two another name or stateDir. If that job is no longer wanted, run `sievesync drop` with its file, or remove the folder."
              .formatted(root, job.name()));
    }
  }

  /** Makes the folder this job's, unless it is another's. */
  void claim(JobIdentity identity) throws IOException {
    refuseAnothers(identity);
    FileSystem files = root.getFileSystem();
    files.mkdirs(root);
    if (!files.isDistributedFS()) {
      // A checkpoint holds rows.
      Files.setPosixFilePermissions(
          java.nio.file.Path.of(root.getPath()), PosixFilePermissions.fromString("rwx------"));
    }
    try (OutputStream out = files.create(new Path(root, OWNER), FileSystem.WriteMode.OVERWRITE)) {
      out.write(owner(identity).getBytes(UTF_8));
    }
  }

  private String owner(JobIdentity identity) {
    // An endpoint's text leaves out the login and the options.
    return Digest.of(
        new Endpoint("", job.destination().resolvedUrl(), "", ""),
        new TreeSet<>(identity.catalogs()));
  }

  /**
   * Finds the newest complete checkpoint or savepoint of an incarnation, and removes its others. A
   * job that only copies starts over, as its state could hold a flow as finished.
   */
  public Optional<String> keepLatest(String incarnation) throws IOException {
    for (int attempt = 1; ; attempt++) {
      try {
        return tryToKeepLatest(incarnation);
      } catch (IOException e) {
        // Flink may still be removing the older checkpoints of a job that has just stopped, and
        // tells nobody when it is done. Listing or deleting a folder fails if it vanishes
        // meanwhile.
        if (attempt == MOST_LISTINGS) {
          throw e;
        }
      }
    }
  }

  private Optional<String> tryToKeepLatest(String incarnation) throws IOException {
    FileSystem files = root.getFileSystem();
    Path folder = new Path(root, incarnation);
    files.mkdirs(folder);
    NavigableMap<Long, Path> complete = new TreeMap<>();
    List<Path> snapshots =
        Stream.of(files.listStatus(folder))
            .map(FileStatus::getPath)
            .filter(path -> path.getName().matches("(chk|savepoint)-.*"))
            .toList();
    for (Path snapshot : snapshots) {
      // Flink puts the metadata in place last, by renaming it.
      if (job.mode().follows() && files.exists(new Path(snapshot, METADATA))) {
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

  private static long checkpointId(FileSystem files, Path snapshot) throws IOException {
    try (DataInputStream in = new DataInputStream(files.open(new Path(snapshot, METADATA)))) {
      return Checkpoints.loadCheckpointMetadata(
              in, StateDirectory.class.getClassLoader(), snapshot.toString())
          .getCheckpointId();
    } catch (IOException e) {
      // One that Flink has removed since it was listed is not damaged.
      if (ExceptionUtils.findThrowable(e, FileNotFoundException.class).isPresent()) {
        throw e;
      }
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
      new FailureFile(job).delete();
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
