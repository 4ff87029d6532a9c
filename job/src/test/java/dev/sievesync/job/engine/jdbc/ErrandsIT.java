package dev.sievesync.job.engine.jdbc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.sievesync.job.config.Endpoint;
import dev.sievesync.job.engine.postgres.PostgresDatabase;
import dev.sievesync.job.testing.PostgresTestEngine;
import dev.sievesync.job.testing.Proxy;
import dev.sievesync.job.testing.Side;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class ErrandsIT {
  private final Errands errands = new Errands(Duration.ofHours(1));
  private Side side;
  private Database database;

  @BeforeEach
  void create() throws Exception {
    side = new Side(new PostgresTestEngine(), "destination");
    side.create();
    database = database("destination", side.url(), side.catalog);
  }

  @AfterEach
  void drop() throws Exception {
    errands.dismiss();
    side.close();
  }

  @Test
  void onlyTheSameLoginGetsTheSpare() throws Exception {
    Connection first = sessionFor(database);

    assertThat(sessionFor(database("destination", side.url(), side.catalog))).isSameAs(first);
    assertThat(sessionFor(database("source", side.url(), side.catalog))).isNotSameAs(first);
    assertThat(sessionFor(database("destination", side.url(), "postgres"))).isNotSameAs(first);
    errands.dismiss();
    assertThat(first.isClosed()).isTrue();
  }

  @Test
  void errandsAtOnceHaveASessionEachAndLeaveOne() throws Exception {
    Connection spare = sessionFor(database);

    Connection inner = errands.send(database, outer -> sessionFor(database));

    assertThat(inner).isNotSameAs(spare);
    assertThat(spare.isClosed()).isTrue();
    assertThat(sessionFor(database)).isSameAs(inner);
  }

  @Test
  void aFailureOrAnOpenTransactionEndsTheSession() throws Exception {
    Connection failed = sessionFor(database);
    assertThatThrownBy(() -> errands.send(database, session -> Sql.string(session, "SELECT 1 / 0")))
        .hasMessageContaining("division by zero");
    assertThat(failed.isClosed()).isTrue();

    Connection open = sessionFor(database);
    errands.send(
        database,
        session -> {
          session.setAutoCommit(false);
          return Sql.string(session, "SELECT 1");
        });
    assertThat(open.isClosed()).isTrue();
  }

  @Test
  void aSpareThatWasCutOrIsSilentFailsNoErrand() throws Exception {
    try (Proxy proxy = new Proxy(side)) {
      Database behind = database("destination", proxy.url(), side.catalog);
      for (Runnable mishap : List.<Runnable>of(proxy::cut, proxy::silence)) {
        Connection lost = sessionFor(behind);
        mishap.run();

        assertThat(sessionFor(behind)).isNotSameAs(lost);
        assertThat(lost.isClosed()).isTrue();
      }
    }
  }

  @Test
  void manyDatabasesLeaveFourSpares() throws Exception {
    List<Boolean> closed = new ArrayList<>();
    for (int i = 0; i < 6; i++) {
      closed.add(sessionFor(database("role " + i, side.url(), side.catalog)).isClosed());
    }

    assertThat(closed).containsExactly(false, false, false, false, true, true);
  }

  @Test
  void aSessionEndsWithItsLifetimeWhetherIdleOrBusy() throws Exception {
    Errands brief = new Errands(Duration.ofMillis(500));

    Connection idle = brief.send(database, session -> session);
    await().until(idle::isClosed);

    Connection busy =
        brief.send(
            database,
            session -> {
              Sql.execute(session, "SELECT pg_sleep(1)");
              return session;
            });
    await().until(busy::isClosed);
  }

  private Connection sessionFor(Database login) throws SQLException {
    return errands.send(
        login,
        session -> {
          Sql.execute(session, "SELECT 1");
          return session;
        });
  }

  private Database database(String role, String url, String catalog) {
    return new PostgresDatabase(
        new Endpoint(role, url, side.server.user(), side.server.password()), catalog);
  }
}
