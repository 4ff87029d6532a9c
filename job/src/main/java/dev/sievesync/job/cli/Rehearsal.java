package dev.sievesync.job.cli;

import dev.sievesync.job.config.JobFile;
import dev.sievesync.job.config.JobSpec;
import dev.sievesync.job.runtime.DryRun;
import java.io.File;
import java.io.PrintWriter;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;
import java.util.regex.Pattern;

/**
 * Loads the classes that a run needs, with no server. The launcher has the JVM archive them, which
 * halves the time that a run takes to start.
 */
public final class Rehearsal {
  private static final String JOB =
      """
      name: rehearsal
      source: {url: "jdbc:mysql://unused"}
      destination: {url: "jdbc:postgresql://unused/db"}
      objects: [{DBName: db, TableIncludes: [{TableName: t, FilterCondition: "a < 1 and b in ('c')"}]}]
      """;

  /** What only a connection would load. */
  private static final Pattern ALSO =
      Pattern.compile(
          "(dev/sievesync|org/postgresql|com/mysql/cj/(?!x|admin|jdbc/ha)|com/github/shyiko|com/google/re2j|io/debezium/(?!ddl|antlr|connector/mysql/antlr)|org/apache/flink/cdc/connectors).*\\.class");

  private Rehearsal() {}

  /** Takes an empty folder to work in. */
  public static void main(String[] arguments) throws Exception {
    Path file = Files.writeString(Path.of(arguments[0], "job.yaml"), JOB);
    PrintWriter nowhere = new PrintWriter(Writer.nullWriter());
    Main.execute(nowhere, nowhere, "validate", "--offline", file.toString());
    JobSpec job = JobFile.read(file);
    Warmup.run();
    LogFile.open(job);
    DryRun.of(job);
    try (JarFile jar =
        new JarFile(
            new File(
                Rehearsal.class.getProtectionDomain().getCodeSource().getLocation().toURI()))) {
      jar.stream().map(JarEntry::getName).filter(ALSO.asMatchPredicate()).forEach(Rehearsal::load);
    }
    System.exit(0);
  }

  private static void load(String entry) {
    try {
      Class.forName(
          entry.replace('/', '.').replaceFirst("\\.class$", ""),
          false,
          Rehearsal.class.getClassLoader());
    } catch (ClassNotFoundException | LinkageError e) {
      // It needs an optional library that the jar leaves out, so no run loads it either.
    }
  }
}
