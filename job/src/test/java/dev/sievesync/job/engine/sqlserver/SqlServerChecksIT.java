package dev.sievesync.job.engine.sqlserver;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sievesync.job.engine.jdbc.Sql;
import dev.sievesync.job.testing.PostgresTestEngine;
import dev.sievesync.job.testing.Stories;
import dev.sievesync.job.testing.sqlserver.DeadlockTrigger;
import dev.sievesync.job.testing.sqlserver.SqlServerTestEngine;
import java.sql.Connection;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/**
 * Logins, databases, settings and faults. These make databases and users, so they always take the
 * stand-in.
 */
class SqlServerChecksIT extends Stories {
  SqlServerChecksIT() {
    super(new PostgresTestEngine(), SqlServerTestEngine.standIn());
  }

  @BeforeEach
  void createTable() {
    source.execute("CREATE TABLE t (id int PRIMARY KEY)", "INSERT INTO t VALUES (1)");
  }

  @Test
  void newDbNameMakesADatabaseWithTheSourcesSchema() throws Exception {
    scenario.objects(
        "[{SchemaName: %s, NewDBName: fresh}]".formatted(source.namespace), "mode: full");
    scenario.command("run").succeeded();
    try (Connection fresh = destination.server.connect("fresh")) {
      assertThat(Sql.strings(fresh, "SELECT id FROM " + source.namespace + ".t"))
          .containsExactly("1");
    }
    scenario.command("validate").succeeded();
  }

  @Test
  void aDatabaseWhoseReadersWaitIsRefusedWithTheRemedy() throws Exception {
    destination.execute("CREATE DATABASE locking");
    scenario.destinationLogin(
        destination.server.url("locking"), "sa", destination.server.password());
    scenario.wholeJob();
    destination.execute(
        scenario.command("validate").refused("READ_COMMITTED_SNAPSHOT ON").remedies());
    scenario.command("validate").succeeded();
  }

  @Test
  void aDeadlockBehindADuplicateInOneBatchIsTriedAgain() throws Exception {
    source.execute(
        "CREATE TABLE seats (id int PRIMARY KEY, seat int NOT NULL)",
        "INSERT INTO seats VALUES (1, 1), (2, 2)");
    destination.create();
    destination.execute("CREATE TABLE seats (id int PRIMARY KEY, seat int NOT NULL UNIQUE)");
    scenario.wholeJob();
    scenario.sync();
    destination.execute(
        "CREATE TRIGGER deadlock BEFORE UPDATE ON seats FOR EACH ROW CALL '"
            + DeadlockTrigger.class.getName()
            + "'");
    source.execute("UPDATE seats SET seat = 3 - seat");

    scenario.sync();
    scenario.assertSame("SELECT * FROM seats");
  }

  @Test
  void aWrongLoginAndMissingPermissionsAreNamed() throws Exception {
    scenario.destinationLogin(destination.url(), "sa", "wrong-password");
    scenario.wholeJob();
    assertThat(scenario.command("validate").refused("refused the login").output())
        .doesNotContain("wrong-password");
    scenario.destinationLogin(destination.url(), "guest", destination.server.password());
    scenario.wholeJob();
    scenario
        .command("validate")
        .refused("GRANT CREATE SCHEMA, CREATE TABLE ON DATABASE::[destination] TO [guest];");
  }
}
