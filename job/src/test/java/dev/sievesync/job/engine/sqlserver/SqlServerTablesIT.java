package dev.sievesync.job.engine.sqlserver;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sievesync.job.config.Endpoint;
import dev.sievesync.job.engine.destination.DestinationDatabase;
import dev.sievesync.job.engine.jdbc.Failures;
import dev.sievesync.job.engine.jdbc.Sql;
import dev.sievesync.job.relational.ledger.JobLock;
import dev.sievesync.job.testing.MySqlTestEngine;
import dev.sievesync.job.testing.Patience;
import dev.sievesync.job.testing.Servers;
import dev.sievesync.job.testing.Stories;
import dev.sievesync.job.testing.sqlserver.SqlServerTestEngine;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Savepoint;
import org.junit.jupiter.api.Test;

/** What SQL Server limits or does otherwise than the other destinations. */
class SqlServerTablesIT extends Stories {
  SqlServerTablesIT() {
    super(new MySqlTestEngine(), new SqlServerTestEngine());
  }

  @Test
  void largeCommitsStayWithinTheParameterLimitAndARetypedKeyKeepsItsIndexAndCounter()
      throws Exception {
    String rows = " FROM " + source.engine.series(2_300);
    source.execute(
        "CREATE TABLE wide (a int, b int, c int, d int, e int, PRIMARY KEY (a, b, c, d, e))",
        "INSERT INTO wide SELECT n, n, n, n, n" + rows + " WHERE n <= 510",
        "CREATE TABLE bag (n int)",
        "INSERT INTO bag SELECT n" + rows,
        "CREATE TABLE `t]` (id int AUTO_INCREMENT PRIMARY KEY, n int, INDEX by_n (n))",
        "INSERT INTO `t]` VALUES (7, 7)");
    scenario.wholeJob();
    scenario.sync();
    source.execute(
        "DELETE FROM wide WHERE a > 5",
        "DELETE FROM bag WHERE n > 5",
        "ALTER TABLE `t]` MODIFY id bigint AUTO_INCREMENT",
        "INSERT INTO `t]` VALUES (5000000000, 8)");
    String plan = scenario.command("validate").succeeded().output();
    assertThat(plan)
        .containsSubsequence(
            "DROP INDEX [by_n_ss",
            "DROP CONSTRAINT IF EXISTS",
            "DROP CONSTRAINT [",
            "ALTER COLUMN [id] bigint");
    scenario.sync();
    scenario.assertSame("SELECT * FROM wide");
    scenario.assertSame("SELECT * FROM bag");
    scenario.assertSame("SELECT * FROM \"t]\"");
    assertThat(
            destination.rows(
                "SELECT name FROM sys.indexes WHERE object_id = OBJECT_ID('[%s].[t]]]') AND is_primary_key = 0"
                    .formatted(destination.namespace)))
        .singleElement()
        .asString()
        .startsWith("by_n_ss");
    destination.execute("INSERT INTO [t]]] (n) VALUES (9)");
    assertThat(destination.rows("SELECT id FROM [t]]] WHERE n = 9")).containsExactly("5000000001");
  }

  @Test
  void aUsersTableMayHaveAnIdentityButNoCodePageOrForeignKeyInForce() throws Exception {
    source.execute(
        "CREATE TABLE people (id int PRIMARY KEY, seat int NOT NULL, name varchar(5))",
        "CREATE TABLE notes (id int PRIMARY KEY, person int)",
        "INSERT INTO people SELECT n, n, '名字' FROM " + source.engine.series(9),
        "INSERT INTO notes VALUES (1, 99)");
    destination.create();
    destination.execute(
        "CREATE TABLE people (id int IDENTITY PRIMARY KEY, seat int NOT NULL UNIQUE, name"
            + " varchar(50))",
        "CREATE TABLE notes (id int PRIMARY KEY, person int, FOREIGN KEY (person) REFERENCES people"
            + " (id))");
    scenario.wholeJob();
    destination.execute(
        scenario
            .command("validate")
            .refused("\"name\" is varchar(50)", "NOCHECK CONSTRAINT")
            .remedies());
    scenario.sync();
    source.execute(
        "UPDATE people SET seat = 10 - seat", "INSERT INTO people VALUES (50, 50, NULL)");
    scenario.sync();
    scenario.assertSame("SELECT * FROM people");
    scenario.assertSame("SELECT * FROM notes");
  }

  @Test
  void anIdentityOutsideTheKeyIsRefusedThoughItIsUnique() throws Exception {
    source.execute("CREATE TABLE t (id int PRIMARY KEY, seat int NOT NULL)");
    destination.create();
    destination.execute("CREATE TABLE t (id int PRIMARY KEY, seat int IDENTITY UNIQUE)");
    scenario.wholeJob();

    scenario.command("validate").refused("\"seat\" is an identity outside the key");
  }

  @Test
  void aSavepointOfATransactionThatTheServerEndedIsNotTakenForKept() throws Exception {
    destination.create();
    destination.execute("CREATE TABLE t (n int)");
    DestinationDatabase database = database();
    try (Connection connection = database.connect()) {
      String insert = "INSERT INTO " + destination.namespace + ".t VALUES (?)";
      connection.setAutoCommit(false);
      Sql.update(connection, insert, "1");
      database.release(connection, connection.setSavepoint());
      Savepoint before = connection.setSavepoint();
      assertThatThrownBy(() -> Sql.update(connection, insert, "no number"))
          .isInstanceOfSatisfying(
              SQLException.class, failure -> assertThat(Failures.isAboutData(failure)).isTrue());
      connection.rollback(before);
      assertThatThrownBy(() -> database.release(connection, before))
          .hasMessageContaining("rolled the transaction back");
    }
  }

  @Test
  void theJobsLockLastsAsLongAsItsSession() throws Exception {
    try (JobLock unused = new JobLock(database(), scenario.name)) {
      assertThat(JobLock.isHeld(database(), scenario.name)).isTrue();
    }
    Patience.await().until(() -> !JobLock.isHeld(database(), scenario.name));
  }

  private DestinationDatabase database() {
    SqlServerEngine engine = new SqlServerEngine();
    Endpoint endpoint = Servers.endpoint("destination", destination.server, destination.catalog);
    return engine.destination(endpoint, engine.defaultCatalog(endpoint));
  }
}
