package dev.sievesync.job.engine;

import static java.util.stream.Collectors.joining;

import dev.sievesync.job.config.Endpoint;
import dev.sievesync.job.engine.mysql.MySqlEngine;
import dev.sievesync.job.engine.postgres.PostgresEngine;
import dev.sievesync.udf.problem.BadInputException;
import java.util.List;

/** The registered engines. */
public final class Engines {
  private static final List<Engine> ALL = List.of(new MySqlEngine(), new PostgresEngine());

  private Engines() {}

  public static Engine of(Endpoint endpoint) {
    String url = endpoint.resolvedUrl();
    return ALL.stream()
        .filter(engine -> engine.urlPrefixes().stream().anyMatch(url::startsWith))
        .findFirst()
        .orElseThrow(
            () ->
                new BadInputException(
                    "%s: no engine takes this URL. Start it with one of: %s"
                        .formatted(
                            endpoint,
                            ALL.stream()
                                .flatMap(engine -> engine.urlPrefixes().stream())
                                .collect(joining(" ")))));
  }
}
