package dev.sievesync.job.demo;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.net.URLEncoder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** A throwaway PostgreSQL that allows logical decoding. */
public final class ThrowawayPostgres extends ThrowawayServer {
  private final List<String> settings;

  private ThrowawayPostgres(List<String> settings) throws IOException {
    super("postgres");
    this.settings = settings;
  }

  /** Starts one with {@code name=value} settings over the defaults. */
  public static ThrowawayPostgres start(String... settings)
      throws IOException, InterruptedException {
    ThrowawayPostgres server = new ThrowawayPostgres(List.of(settings));
    server.install();
    server.launch();
    return server;
  }

  private void install() throws IOException, InterruptedException {
    Path passwordFile = Files.writeString(folder.resolve("password"), password);
    run(
        List.of(
            program("initdb").toString(),
            "--pgdata=" + folder.resolve("data"),
            "--username=postgres",
            "--pwfile=" + passwordFile,
            "--auth=scram-sha-256",
            "--encoding=UTF8",
            "--locale=C",
            "--no-sync"));
    // Unlike the command line, this file gives way to ALTER SYSTEM.
    Files.writeString(
        folder.resolve("data/postgresql.conf"), "wal_level = logical\n", StandardOpenOption.APPEND);
  }

  @Override
  protected List<String> serverCommand() throws IOException {
    List<String> command =
        new ArrayList<>(
            List.of(program("postgres").toString(), "-D", folder.resolve("data").toString()));
    Stream.concat(
            Stream.of(
                "listen_addresses=127.0.0.1",
                "port=" + port,
                "unix_socket_directories=",
                "fsync=off"),
            settings.stream())
        .forEach(setting -> command.addAll(List.of("-c", setting)));
    return command;
  }

  @Override
  protected String stopSignal() {
    return "INT";
  }

  @Override
  public String url(String database) {
    return "jdbc:postgresql://127.0.0.1:" + port + "/" + URLEncoder.encode(database, UTF_8);
  }

  @Override
  public String user() {
    return "postgres";
  }
}
