package dev.sievesync.job.neighbours;

import dev.sievesync.job.testing.Outcome;
import dev.sievesync.job.testing.Side;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashSet;
import java.util.Set;

/** Job files between any two sides. Closing it drops the jobs. */
final class Jobs implements AutoCloseable {
  private final Path folder;
  private final Set<String> files = new LinkedHashSet<>();

  Jobs(Path folder) {
    this.folder = folder;
  }

  /** The job's name is {@code name} and then its source's namespace, which no other test has. */
  String write(String name, Side from, Side to, String tables, String... settings)
      throws IOException {
    String file =
        Files.writeString(
                folder.resolve(name + ".yaml"),
                """
                name: %s_%s
                source: %s
                destination: %s
                parallelism: 1
                objects: [{%s: %s, NewSchemaName: %s, %s}]
                %s
                """
                    .formatted(
                        name,
                        from.namespace,
                        login(from),
                        login(to),
                        from.engine.namespaceKey(),
                        from.namespace,
                        to.namespace,
                        tables,
                        String.join("\n", settings)))
            .toString();
    files.add(file);
    return file;
  }

  private static String login(Side side) {
    return "{url: \"%s\", user: %s, password: \"%s\"}"
        .formatted(side.url(), side.server.user(), side.server.password());
  }

  /** Changes the first place in a job file that matches. */
  static String edit(String file, String pattern, String replacement) throws IOException {
    Path path = Path.of(file);
    Files.writeString(path, Files.readString(path).replaceFirst(pattern, replacement));
    return file;
  }

  static Outcome sync(String file) {
    return Outcome.of("run", file, "--until-caught-up");
  }

  @Override
  public void close() {
    files.forEach(file -> Outcome.of("drop", file));
  }
}
