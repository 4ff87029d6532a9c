package dev.sievesync.job.demo;

import static java.util.Objects.requireNonNullElse;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.BindException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.apache.flink.util.FileUtils;
import org.jspecify.annotations.Nullable;

/** A database server in a temporary folder, on a free loopback port, that leaves nothing behind. */
public abstract class ThrowawayProcess implements AutoCloseable {
  private static final Duration START_LIMIT = Duration.ofSeconds(90);
  private static final boolean ROOT = System.getProperty("user.name").equals("root");
  private static final int FIRST_PORT = 20_000;
  private static final int PORTS = 12_000;
  private static final AtomicInteger NEXT_PORT =
      new AtomicInteger(ThreadLocalRandom.current().nextInt(PORTS));

  /** Other users of the machine can reach loopback too, so the server has a password. */
  protected final String password = UUID.randomUUID().toString();

  protected final Path folder;
  protected final int port;
  private final Thread cleanUp = new Thread(this::destroy);
  private volatile @Nullable Process process;

  protected ThrowawayProcess(String name) throws IOException {
    folder = Files.createTempDirectory("sievesync-" + name + "-");
    Runtime.getRuntime().addShutdownHook(cleanUp);
    if (ROOT) {
      Files.setOwner(
          folder,
          folder.getFileSystem().getUserPrincipalLookupService().lookupPrincipalByName("nobody"));
    }
    port = freePort();
  }

  /**
   * A port for a server that binds it only seconds later. So it lies below the ports that the
   * system hands out, of which any new connection could take one meanwhile.
   */
  public static int freePort() throws IOException {
    for (int attempt = 1; ; attempt++) {
      int port = FIRST_PORT + NEXT_PORT.getAndIncrement() % PORTS;
      try (ServerSocket free = new ServerSocket(port, 1, InetAddress.getLoopbackAddress())) {
        return free.getLocalPort();
      } catch (BindException taken) {
        if (attempt == PORTS) {
          throw taken;
        }
      }
    }
  }

  public String password() {
    return password;
  }

  /** Where the server keeps its files. */
  public Path folder() {
    return folder;
  }

  public int port() {
    return port;
  }

  /** Throws unless the server answers. */
  protected abstract void ping() throws IOException;

  protected abstract List<String> serverCommand() throws IOException;

  /** The signal that stops the server without waiting for its clients. */
  protected abstract String stopSignal();

  /** Starts the server on its folder and waits until it answers. */
  public void launch() throws IOException, InterruptedException {
    Process started = spawn(serverCommand());
    process = started;
    Instant deadline = Instant.now().plus(START_LIMIT);
    while (true) {
      try {
        ping();
        return;
      } catch (IOException e) {
        if (started.waitFor(50, TimeUnit.MILLISECONDS) || Instant.now().isAfter(deadline)) {
          throw new IOException("The server did not start:\n" + Files.readString(log()), e);
        }
      }
    }
  }

  /** Stops the server and keeps its data. */
  public void stop() throws IOException, InterruptedException {
    Process running = process;
    if (running != null && running.isAlive()) {
      new ProcessBuilder(
              "sh", "-c", "kill -s \"$0\" \"$1\"", stopSignal(), Long.toString(running.pid()))
          .start()
          .waitFor();
      if (!running.waitFor(30, TimeUnit.SECONDS)) {
        running.destroyForcibly().waitFor();
      }
    }
  }

  protected void run(List<String> command) throws IOException, InterruptedException {
    Process started = spawn(command);
    process = started;
    if (started.waitFor() != 0) {
      throw new IOException(command.get(0) + " failed:\n" + Files.readString(log()));
    }
  }

  private Process spawn(List<String> command) throws IOException {
    List<String> full = new ArrayList<>();
    if (ROOT) {
      // PostgreSQL refuses to run as root, and MariaDB should not.
      full.addAll(List.of("setpriv", "--reuid=nobody", "--regid=65534", "--clear-groups"));
    }
    full.addAll(command);
    return new ProcessBuilder(full)
        .directory(folder.toFile())
        .redirectErrorStream(true)
        .redirectOutput(ProcessBuilder.Redirect.appendTo(log().toFile()))
        .start();
  }

  private Path log() {
    return folder.resolve("server.log");
  }

  /** Looks on the PATH, to which bin/lib/servers.sh adds what it finds or unpacks. */
  protected static Path program(String name) throws IOException {
    return Stream.of(requireNonNullElse(System.getenv("PATH"), "").split(File.pathSeparator))
        .map(directory -> Path.of(directory, name))
        .filter(Files::isExecutable)
        .findFirst()
        .orElseThrow(
            () ->
                new IOException(
                    name
                        + " is not on the PATH. Start through bin/test or bin/sievesync demo, which"
                        + " get it."));
  }

  @Override
  public void close() {
    Runtime.getRuntime().removeShutdownHook(cleanUp);
    destroy();
  }

  private void destroy() {
    try {
      stop();
      FileUtils.deleteDirectory(folder.toFile());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }
}
