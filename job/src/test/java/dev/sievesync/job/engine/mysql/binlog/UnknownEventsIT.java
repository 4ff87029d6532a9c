package dev.sievesync.job.engine.mysql.binlog;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sievesync.job.demo.ThrowawayServer;
import dev.sievesync.job.testing.MySqlTestEngine;
import dev.sievesync.job.testing.OnlyOn;
import dev.sievesync.job.testing.OwnServer;
import dev.sievesync.job.testing.Scenario;
import dev.sievesync.job.testing.ServerVersion;
import dev.sievesync.job.testing.Servers;
import dev.sievesync.job.testing.Side;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/**
 * Events of types that only some vendors log, such as Aurora's 100 and 101. The test makes them by
 * retyping events in the binlog file of its own server.
 */
@Timeout(180)
@OnlyOn(ServerVersion.MARIADB)
class UnknownEventsIT {
  private static final int TYPE_AT = 4;
  private static final int FLAGS_AT = 17;
  private static final int IGNORABLE = 0x80;

  @TempDir private Path folder;

  @Test
  void anUnknownEventIsPassedOverOnlyIfItSaysSo() throws Exception {
    try (ThrowawayServer server = Servers.startMySql("--binlog-checksum=NONE");
        Scenario scenario = new Scenario(OwnServer.mySql(server), new MySqlTestEngine(), folder)) {
      Side source = scenario.source;
      source.execute("CREATE TABLE t (id int PRIMARY KEY)");
      scenario.wholeJob();
      scenario.sync();

      // One inside a transaction, and two that end the log.
      List<String[]> insert = logged(source, "INSERT INTO t VALUES (1)");
      List<String[]> last = logged(source, "CREATE DATABASE unrelated");
      retype(
          source,
          insert.stream().filter(event -> event[2].equals("Annotate_rows")).toList(),
          100,
          IGNORABLE);
      retype(source, last, 101, IGNORABLE);
      scenario.sync();
      scenario.assertSame("SELECT * FROM t");

      retype(source, logged(source, "DROP DATABASE unrelated"), 102, 0);
      scenario.run().failed("an event of the unknown type 102");
    }
  }

  /** The statement's events, each as its file, offset and type. */
  private static List<String[]> logged(Side source, String statement) {
    String[] start = source.rows("SHOW MASTER STATUS").get(0).split("\\|", -1);
    source.execute(statement);
    return source.rows("SHOW BINLOG EVENTS IN '" + start[0] + "' FROM " + start[1]).stream()
        .map(event -> event.split("\\|", -1))
        .toList();
  }

  private static void retype(Side source, List<String[]> events, int type, int flags)
      throws IOException {
    assertThat(events).isNotEmpty();
    Path base = Path.of(source.rows("SELECT @@log_bin_basename").get(0));
    for (String[] event : events) {
      try (RandomAccessFile file =
          new RandomAccessFile(base.resolveSibling(event[0]).toFile(), "rw")) {
        file.seek(Long.parseLong(event[1]) + TYPE_AT);
        file.write(type);
        file.seek(Long.parseLong(event[1]) + FLAGS_AT);
        file.write(flags);
      }
    }
  }
}
