package dev.sievesync.job.engine.analytic;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.sievesync.job.config.Endpoint;
import dev.sievesync.job.engine.analyticmysql.AnalyticMySqlEngine;
import dev.sievesync.job.engine.destination.DestinationDatabase;
import dev.sievesync.job.engine.jdbc.Sql;
import dev.sievesync.job.relational.ledger.JobLock;
import dev.sievesync.job.testing.Outcome;
import dev.sievesync.job.testing.Patience;
import dev.sievesync.job.testing.analytic.AnalyticMySqlTestEngine;
import dev.sievesync.job.testing.analytic.Tap;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import org.junit.jupiter.api.Test;

class AnalyticMySqlIT extends DistributionStories {
  AnalyticMySqlIT() {
    super(new AnalyticMySqlTestEngine());
  }

  @Override
  String clause(String column) {
    return ") DISTRIBUTED BY HASH(`" + column + "`)";
  }

  @Override
  String redistribution() {
    return "write to a new table with NewTableName";
  }

  @Test
  void namesThatTheVendorRulesOutAreRefused() throws Exception {
    source.execute("CREATE TABLE t (id int PRIMARY KEY, \"a b\" int)");
    scenario.objects(
        "[{SchemaName: %s, NewDBName: Shop, TableIncludes: [{TableName: t, PrimaryKey: id, PartKey: id}]}]"
            .formatted(source.namespace));
    scenario
        .command("validate")
        .refused("2 problems", "\"Shop\" cannot be a database", "\"a b\" cannot be a name");

    Path dashed = scenario.file.resolveSibling("dashed.yaml");
    Files.writeString(dashed, Files.readString(scenario.file).replace(scenario.name, "shop-eu"));
    Outcome.of("validate", dashed.toString())
        .refused("\"sievesync_shop-eu\" cannot be a database", "the job's name");
  }

  @Test
  void tablesOfTwoDatabasesAreNotMerged() throws Exception {
    source.execute("CREATE TABLE t (id int PRIMARY KEY)");
    try (Connection other = source.server.connect("postgres")) {
      Sql.execute(
          other,
          "CREATE SCHEMA " + source.namespace,
          "CREATE TABLE " + source.namespace + ".t (id int PRIMARY KEY)");
      scenario.objects(
          "[{DBName: \"postgres|%s\", SchemaName: %s, TableIncludes: [{TableName: t, PrimaryKey: id, PartKey: id}]}]"
              .formatted(source.catalog, source.namespace),
          "mode: full");
      scenario.command("validate").refused("are of different databases", "NewTableName");
      Sql.execute(other, "DROP SCHEMA " + source.namespace + " CASCADE");
    }
  }

  @Test
  void aLeaseKeepsOthersOutAndItsHolderLearnsWhenItIsLost() throws Exception {
    DestinationDatabase direct = database(scenario.gateway.url());
    assertThat(JobLock.isHeld(direct, scenario.name)).isFalse();
    assumeTrue(scenario.gateway instanceof Tap, "Only a stand-in is cut off");
    try (Tap link = (Tap) destination.engine.gateway(destination);
        JobLock first = new JobLock(database(link.url()), scenario.name)) {
      assertThat(JobLock.isHeld(direct, scenario.name)).isTrue();
      assertThatThrownBy(() -> new JobLock(direct, scenario.name))
          .hasMessageContaining("already running");

      scenario.wholeJob();
      Outcome.of("verify", scenario.file.toString(), "--repair").refused("Stop the job, repair");

      link.refuse(statement -> true);
      new JobLock(direct, scenario.name).close();
      link.refuse(statement -> false);

      Patience.await()
          .untilAsserted(
              () -> assertThatThrownBy(first::keep).hasMessageContaining("Another process took"));
      assertThat(JobLock.isHeld(direct, scenario.name)).isFalse();
    }
  }

  private DestinationDatabase database(String url) {
    return new AnalyticMySqlEngine()
        .destination(
            new Endpoint(
                "destination", url, destination.server.user(), destination.server.password()),
            "");
  }
}
