package dev.sievesync.job.engine.postgres.wal;

import dev.sievesync.job.engine.jdbc.Failures;
import dev.sievesync.job.engine.jdbc.Sql;
import dev.sievesync.job.engine.postgres.Administration;
import dev.sievesync.job.engine.postgres.Poolers;
import dev.sievesync.job.engine.postgres.PostgresCatalog;
import dev.sievesync.job.engine.source.ChangeLog.Stage;
import dev.sievesync.udf.problem.Problems;
import java.sql.Connection;
import java.sql.SQLException;

/** What logical decoding needs of the server, the user and each table. */
final class SlotChecks {
  private static final int OLDEST_VERSION = 13;
  private static final String TOO_MANY_CONNECTIONS = "53300";
  private static final String PROTOCOL_VIOLATION = "08P01";

  private final Slot slot;
  private final Connection connection;
  private final Problems problems;

  SlotChecks(Slot slot, Connection connection, Problems problems) {
    this.slot = slot;
    this.connection = connection;
    this.problems = problems;
  }

  void run(Stage stage) throws SQLException {
    if (connection.getMetaData().getDatabaseMajorVersion() < OLDEST_VERSION) {
      problems.add(
          "source: following the log needs PostgreSQL "
              + OLDEST_VERSION
              + " or later. Upgrade, or use `mode: full`.");
      return;
    }
    Publication publication = slot.publication();
    new PublicationGuard(publication, connection).problems().forEach(problems::addUrgent);
    boolean takesReplication = checkServer();
    boolean hasStoredColumns = new TableChecks(connection, problems).run(slot.tables());
    if (hasStoredColumns
        && publication.omitsGeneratedColumns(connection)
        && !publication.mayAlter(connection)) {
      problems.add(
          "source: the job's publication leaves out stored generated columns, which can make"
              + " updates of their tables fail. Have its owner run: "
              + publication.generatedColumnsStatement()
              + ";");
    }
    if (stage == Stage.CREATED) {
      slot.continuity().damage(connection).ifPresent(problems::add);
      checkPublishing(publication.mayAlter(connection), publication.alterStatement());
    } else {
      checkRoom(stage);
      boolean exists = publication.exists(connection);
      checkPublishing(
          (!exists || publication.mayAlter(connection))
              && holds(
                  "has_database_privilege(current_database(), 'CREATE')"
                      + " AND NOT current_setting('transaction_read_only')::boolean"),
          (exists ? "DROP PUBLICATION " + publication.name() + "; " : "")
              + publication.createStatement(connection));
    }
    if (takesReplication) {
      checkLogin();
    }
  }

  /** Returns whether the server should take a replication connection. */
  private boolean checkServer() throws SQLException {
    Administration administration = new Administration(connection);
    String level = setting("wal_level");
    if (!level.equals("logical")) {
      problems.add(
          "source: wal_level is %s, so the WAL does not hold rows. %s."
              .formatted(level, administration.changing("wal_level", "logical")));
    }
    if (holds("pg_is_in_recovery()")) {
      problems.add(
          "source: the server is a standby, which cannot publish. Name the primary in the URL.");
    }
    boolean mayRead =
        holds(
            """
            EXISTS (SELECT 1 FROM pg_roles WHERE rolname = current_user AND (rolreplication OR rolsuper)
              OR rolname = 'rds_replication' AND pg_has_role(oid, 'MEMBER'))
            """);
    if (!mayRead) {
      problems.add(
          "source: the user may not read the WAL. Run: " + administration.grantReplication());
    }
    return mayRead && level.equals("logical");
  }

  /** Otherwise the job would find out only after its copy. */
  private void checkLogin() throws SQLException {
    try (Connection replication = slot.source().connectForReplication()) {
      Sql.execute(replication, "IDENTIFY_SYSTEM");
    } catch (SQLException e) {
      String state = Failures.stateOf(e);
      // The job's own reader may have the last WAL sender.
      if (state.equals(TOO_MANY_CONNECTIONS)) {
        return;
      }
      if (Failures.mayPass(e) && !state.equals(PROTOCOL_VIOLATION)) {
        throw e;
      }
      problems.add(
          "source: a replication connection is refused: %s. %s"
              .formatted(
                  Failures.serverMessage(e),
                  Poolers.isProxied(connection)
                      ? "The URL leads to a proxy or a connection pooler, such as PgBouncer. Name"
                          + " the server itself in the URL."
                      : "Have the server's administrator allow it, or use `mode: full`."));
    }
  }

  private void checkRoom(Stage stage) throws SQLException {
    boolean exists =
        Sql.exists(
            connection, "SELECT 1 FROM pg_replication_slots WHERE slot_name = ?", slot.name());
    if (exists && stage == Stage.NEW) {
      problems.add(
          "source: the replication slot %s exists, but the destination has no record of this job. If another job of this name uses the source, choose another name. Otherwise run `sievesync drop`."
              .formatted(slot.name()));
    }
    if (!exists) {
      requireFree(
          "max_replication_slots",
          "pg_replication_slots",
          "replication slots",
          ", or drop an unused one with SELECT pg_drop_replication_slot('NAME');");
    }
    requireFree("max_wal_senders", "pg_stat_replication", "WAL senders", ".");
  }

  private void requireFree(String setting, String view, String what, String orElse)
      throws SQLException {
    int limit = Integer.parseInt(setting(setting));
    if (holds("(SELECT count(*) FROM " + view + ") >= " + limit)) {
      problems.add(
          "source: all %d %s are taken. %s%s"
              .formatted(
                  limit,
                  what,
                  new Administration(connection).changing(setting, Integer.toString(limit + 10)),
                  orElse));
    }
  }

  private void checkPublishing(boolean mayPublish, String statement) throws SQLException {
    boolean ownsTables =
        !Sql.exists(
            connection,
            "SELECT 1 FROM pg_class WHERE oid = ANY (?::oid[]) AND NOT pg_has_role(relowner,"
                + " 'USAGE')",
            PostgresCatalog.oids(slot.tables()));
    if (!(mayPublish && ownsTables)
        && !slot.tables().isEmpty()
        && !slot.publication().isCurrent(connection)) {
      problems.add(
          "source: to publish the tables, the user must own them and the publication, have CREATE"
              + " on the database, and not be read only. Or, once no table lacks a replica"
              + " identity, have their owner run: "
              + statement
              + ";");
    }
  }

  private String setting(String name) throws SQLException {
    return Sql.string(connection, "SELECT current_setting(?)", name);
  }

  private boolean holds(String condition) throws SQLException {
    return Sql.exists(connection, "SELECT 1 WHERE " + condition);
  }
}
