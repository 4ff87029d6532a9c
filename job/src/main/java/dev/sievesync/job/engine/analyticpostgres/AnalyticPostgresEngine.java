package dev.sievesync.job.engine.analyticpostgres;

import dev.sievesync.job.config.Endpoint;
import dev.sievesync.job.engine.DestinationOnlyEngine;
import dev.sievesync.job.engine.Engine;
import dev.sievesync.job.engine.destination.DestinationDatabase;
import dev.sievesync.job.engine.postgres.PostgresEngine;
import dev.sievesync.udf.objects.Hierarchy;
import java.util.List;

/** AnalyticDB for PostgreSQL. */
public final class AnalyticPostgresEngine implements DestinationOnlyEngine {
  private final Engine postgres = new PostgresEngine();

  @Override
  public String name() {
    return "analyticdb-postgresql";
  }

  @Override
  public List<String> urlPrefixes() {
    return postgres.urlPrefixes();
  }

  @Override
  public Hierarchy hierarchy() {
    return postgres.hierarchy();
  }

  @Override
  public String defaultCatalog(Endpoint endpoint) {
    return postgres.defaultCatalog(endpoint);
  }

  @Override
  public DestinationDatabase destination(Endpoint endpoint, String catalog) {
    return new AnalyticPostgresDestination(endpoint, catalog);
  }
}
