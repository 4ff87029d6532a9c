package dev.sievesync.job.engine;

import static java.util.stream.Collectors.joining;

import dev.sievesync.job.config.Endpoint;
import dev.sievesync.job.engine.analyticmysql.AnalyticMySqlEngine;
import dev.sievesync.job.engine.analyticpostgres.AnalyticPostgresEngine;
import dev.sievesync.job.engine.mysql.MySqlEngine;
import dev.sievesync.job.engine.postgres.PostgresEngine;
import dev.sievesync.job.engine.sqlserver.SqlServerEngine;
import dev.sievesync.udf.problem.BadInputException;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;

/** The registered engines. */
public final class Engines {
  private static final List<Engine> ALL =
      List.of(
          new MySqlEngine(),
          new PostgresEngine(),
          new AnalyticMySqlEngine(),
          new AnalyticPostgresEngine(),
          new SqlServerEngine());

  private Engines() {}

  public static Engine of(Endpoint endpoint) {
    List<Engine> named =
        ALL.stream().filter(engine -> engine.name().equalsIgnoreCase(endpoint.engine())).toList();
    if (named.isEmpty()) {
      throw new BadInputException(
          "%s: engine cannot be \"%s\". Remove it where the URL tells the engine, or write one of: %s."
              .formatted(
                  endpoint,
                  endpoint.engine(),
                  ALL.stream()
                      .map(Engine::name)
                      .filter(name -> !name.isEmpty())
                      .collect(joining(", "))));
    }
    String url = endpoint.resolvedUrl();
    Engine engine =
        named.stream()
            .filter(each -> each.urlPrefixes().stream().anyMatch(url::startsWith))
            .findFirst()
            .orElseThrow(() -> wrongUrl(endpoint, named));
    if (endpoint.role().equals("source") && engine instanceof DestinationOnlyEngine refused) {
      throw new BadInputException(endpoint + ": " + refused.whyNoSource());
    }
    return engine;
  }

  public static Optional<String> standardState(SQLException failure) {
    return ALL.stream().flatMap(engine -> engine.standardState(failure).stream()).findFirst();
  }

  private static BadInputException wrongUrl(Endpoint endpoint, List<Engine> candidates) {
    return new BadInputException(
        "%s: %s this URL. Start it with one of: %s"
            .formatted(
                endpoint,
                endpoint.engine().isEmpty()
                    ? "no engine takes"
                    : endpoint.engine() + " does not take",
                candidates.stream()
                    .flatMap(engine -> engine.urlPrefixes().stream())
                    .collect(joining(" "))));
  }
}
