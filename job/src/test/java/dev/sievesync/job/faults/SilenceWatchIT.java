package dev.sievesync.job.faults;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sievesync.job.config.Endpoint;
import dev.sievesync.job.engine.Engines;
import dev.sievesync.job.engine.jdbc.Database;
import dev.sievesync.job.engine.jdbc.Failures;
import dev.sievesync.job.engine.jdbc.SilenceWatch;
import dev.sievesync.job.engine.jdbc.Sql;
import dev.sievesync.job.testing.AlsoOnNewest;
import dev.sievesync.job.testing.MySqlTestEngine;
import dev.sievesync.job.testing.PostgresTestEngine;
import dev.sievesync.job.testing.Proxy;
import dev.sievesync.job.testing.Scenario;
import dev.sievesync.job.testing.Side;
import dev.sievesync.job.testing.TestEngine;
import dev.sievesync.job.testing.WaitingStatement;
import java.nio.file.Path;
import java.sql.Connection;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** A statement may take longer than the socket's timeout, but not on a connection that is cut. */
// An interrupt does not end a read from a socket.
@Timeout(value = 1, unit = TimeUnit.MINUTES, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class SilenceWatchIT {
  @TempDir Path folder;

  @Test
  @AlsoOnNewest
  void onMySqlBesideAStatementWithAnEmoji() throws Exception {
    try (Side side = new Side(new MySqlTestEngine(), "destination");
        WaitingStatement unused = new WaitingStatement(side, "")) {
      outlastsTheTimeoutAndEndsAfterACut(side.engine, "SELECT sleep(4.5)");
    }
  }

  @Test
  void onPostgres() throws Exception {
    outlastsTheTimeoutAndEndsAfterACut(new PostgresTestEngine(), "SELECT pg_sleep(4.5)");
  }

  private void outlastsTheTimeoutAndEndsAfterACut(TestEngine engine, String slow) throws Exception {
    try (Scenario scenario = new Scenario(engine, engine, folder);
        Proxy proxy = new Proxy(scenario.destination)) {
      Side side = scenario.destination;
      Endpoint endpoint =
          new Endpoint("destination", proxy.url(), side.server.user(), side.server.password());
      Database database = Engines.of(endpoint).destination(endpoint, side.catalog);
      try (Connection connection = database.connect();
          SilenceWatch unused = new SilenceWatch(database, connection)) {
        Sql.execute(connection, slow);

        proxy.silence();

        assertThatThrownBy(() -> Sql.execute(connection, "SELECT 1")).matches(Failures::mayPass);
      }
    }
  }
}
