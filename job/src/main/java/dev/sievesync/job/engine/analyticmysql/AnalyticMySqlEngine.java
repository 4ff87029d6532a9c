package dev.sievesync.job.engine.analyticmysql;

import dev.sievesync.job.config.Endpoint;
import dev.sievesync.job.engine.DestinationOnlyEngine;
import dev.sievesync.job.engine.Engine;
import dev.sievesync.job.engine.destination.DestinationDatabase;
import dev.sievesync.job.engine.mysql.MySqlEngine;
import dev.sievesync.udf.objects.Hierarchy;
import java.util.List;

/** AnalyticDB for MySQL. */
public final class AnalyticMySqlEngine implements DestinationOnlyEngine {
  private final Engine mySql = new MySqlEngine();

  @Override
  public String name() {
    return "analyticdb-mysql";
  }

  @Override
  public List<String> urlPrefixes() {
    return mySql.urlPrefixes();
  }

  @Override
  public Hierarchy hierarchy() {
    return mySql.hierarchy();
  }

  @Override
  public String defaultCatalog(Endpoint endpoint) {
    return mySql.defaultCatalog(endpoint);
  }

  @Override
  public DestinationDatabase destination(Endpoint endpoint, String catalog) {
    return new AnalyticMySqlDestination(endpoint);
  }
}
