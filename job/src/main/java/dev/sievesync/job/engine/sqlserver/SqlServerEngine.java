package dev.sievesync.job.engine.sqlserver;

import dev.sievesync.job.config.Endpoint;
import dev.sievesync.job.engine.DestinationOnlyEngine;
import dev.sievesync.job.engine.destination.DestinationDatabase;
import dev.sievesync.udf.objects.Hierarchy;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;

/** SQL Server 2017 and later. */
public final class SqlServerEngine implements DestinationOnlyEngine {
  @Override
  public List<String> urlPrefixes() {
    return List.of("jdbc:sqlserver:");
  }

  @Override
  public String whyNoSource() {
    return "SQL Server can only be a destination, as its Flink CDC connector for Flink 2 is not"
        + " available to this build. Use MySQL, MariaDB or PostgreSQL as the source.";
  }

  @Override
  public Hierarchy hierarchy() {
    return Hierarchy.DATABASE_SCHEMA_TABLE;
  }

  @Override
  public String defaultCatalog(Endpoint endpoint) {
    return SqlServerUrl.of(endpoint).database();
  }

  @Override
  public Optional<String> standardState(SQLException failure) {
    return SqlServerErrors.standardState(failure);
  }

  @Override
  public DestinationDatabase destination(Endpoint endpoint, String catalog) {
    return new SqlServerDestination(endpoint, catalog);
  }
}
