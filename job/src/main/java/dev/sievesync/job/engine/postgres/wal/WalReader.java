package dev.sievesync.job.engine.postgres.wal;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sievesync.job.engine.jdbc.Failures;
import dev.sievesync.job.engine.postgres.PostgresDatabase;
import dev.sievesync.job.engine.postgres.UnreadableText;
import dev.sievesync.job.engine.source.LogEvent;
import dev.sievesync.job.engine.source.LogPosition;
import dev.sievesync.job.engine.source.LogReader;
import dev.sievesync.job.engine.source.LogScope;
import dev.sievesync.job.engine.source.LoggedTable;
import dev.sievesync.udf.problem.CannotContinueException;
import dev.sievesync.udf.problem.PlanOutdatedException;
import dev.sievesync.udf.row.TableName;
import io.debezium.connector.postgresql.PostgresConnectorConfig;
import io.debezium.connector.postgresql.connection.PostgresReplicationConnection;
import io.debezium.connector.postgresql.connection.ReplicationConnection;
import java.net.URLEncoder;
import java.nio.ByteBuffer;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.stream.Stream;
import org.apache.flink.cdc.connectors.postgres.source.config.PostgresSourceConfigFactory;
import org.postgresql.PGProperty;

/**
 * Follows a slot over Flink CDC's replication connection.
 *
 * <p>The stream is started here, not by the connector's fetch task. That task would make a missing
 * slot again, resume inside a transaction by a change's LSN, which many rows can share, and leave
 * on the driver's automatic flush, which confirms changes that no checkpoint holds yet.
 */
final class WalReader implements LogReader {
  /**
   * For a server that has nothing to send; {@link PacedSocketFactory} paces one that has. The pause
   * starts short, as the server may only have been held up, and would fill the socket meanwhile.
   */
  private static final long SHORTEST_PAUSE_MILLIS = 5;

  private static final long LONGEST_PAUSE_MILLIS = 20;

  private final Slot slot;
  private final LogPosition from;
  private final List<LogPosition> since;
  private volatile long acknowledged;
  private volatile boolean running = true;

  WalReader(Slot slot, LogPosition from, List<LogPosition> since) {
    this.since = since;
    this.slot = slot;
    this.from = from;
  }

  @Override
  public void run(Listener listener) throws Exception {
    WalOrigin origin = slot.continuity().requireHolds(from);
    abandonCopiesOfFormerPrimary(origin, listener);
    LogScope scope = new LogScope(slot.tables(), since, from, listener);
    LogPosition reached = read(from, 0, origin, scope, listener);
    while (running) {
      reached = read(reached, reached.offset(), origin, scope, listener);
    }
  }

  /**
   * Reads one stream, until the reader is stopped or needs another. Returns where that would start.
   *
   * @param earliest the stream is to have no transaction before it
   */
  private LogPosition read(
      LogPosition start, long earliest, WalOrigin origin, LogScope scope, Listener listener)
      throws Exception {
    try (UnchangedValues unchanged = new UnchangedValues(slot.source());
        PostgresReplicationConnection replication =
            (PostgresReplicationConnection)
                ReplicationConnection.builder(connectorConfig())
                    .withSlot(slot.name())
                    .withPublication(slot.name())
                    .withPlugin(PostgresConnectorConfig.LogicalDecoder.PGOUTPUT)
                    .dropSlotOnClose(false)
                    .build();
        WalStream stream = new WalStream(slot, replication.connection(false))) {
      return follow(
          stream,
          new ReplayCheck(slot.continuity(), start, stream.start(start, earliest)),
          origin,
          new WalDecoder(unchanged, scope, start, listener),
          listener);
    } catch (SQLException e) {
      if (UnreadableText.isCauseOf(e)) {
        throw unreadable(new UnreadableText(slot.source(), e));
      }
      throw Failures.stateOf(e).startsWith("42") ? outdated(e, listener) : e;
    }
  }

  /** The server converts every column of a change, and cannot get past one that it fails on. */
  private CannotContinueException unreadable(UnreadableText text) throws SQLException {
    Optional<String> found = Optional.empty();
    for (LoggedTable table : slot.tables()) {
      if (found.isEmpty()) {
        found = text.findIn(table.schema(), table.showableKey(), table.schema().columns(), null);
      }
    }
    return new CannotContinueException(
        found
                .map(row -> row + ". Mend the row, run")
                .orElse("source: a row had bytes that the source cannot send as UTF-8. Run")
            + " `sievesync drop`, then run the job with `existing: replace`.");
  }

  /** A value that is fetched by key can be of a table that has been dropped or altered since. */
  private Exception outdated(SQLException failure, Listener listener) throws SQLException {
    String cause = PlanOutdatedException.ALTERED;
    List<TableName> altered;
    try (Connection connection = slot.source().connect()) {
      altered = slot.drift(connection).altered();
    }
    for (TableName table : altered) {
      listener.abandon(table, cause);
    }
    return altered.isEmpty() ? failure : new PlanOutdatedException(altered.get(0) + ": " + cause);
  }

  /** A copy that the log has not yet passed may hold rows that the promoted server never got. */
  private void abandonCopiesOfFormerPrimary(WalOrigin origin, Listener listener)
      throws SQLException {
    for (int table = 0; table < since.size(); table++) {
      LogPosition copied = since.get(table);
      if (!copied.equals(LogPosition.NONE)
          && !WalOrigin.timelineOf(copied).equals(origin.timeline())) {
        listener.abandon(
            slot.tables().get(table).schema().name(),
            "the source failed over before the job had caught up with the table");
      }
    }
  }

  private LogPosition follow(
      WalStream stream, ReplayCheck replay, WalOrigin origin, WalDecoder decoder, Listener listener)
      throws SQLException, InterruptedException {
    long boundary = replay.position();
    long confirmed = 0;
    boolean started = false;
    String context = origin.context(replay.lastCommit());
    long pause = SHORTEST_PAUSE_MILLIS;
    while (running) {
      ByteBuffer message = stream.poll();
      if (message != null) {
        pause = SHORTEST_PAUSE_MILLIS;
        if (message.get(0) == 'B') {
          replay.began(WalCommit.announcedBy(message));
          context = origin.context(replay.lastCommit());
          if (replay.hasPassed()) {
            if (decoder.needsNewStream(replay.lastCommit())) {
              stream.release();
              break;
            }
            // A checkpoint can hold a part of this transaction, so its position must name it.
            listener.accept(new LogEvent.Boundary(origin.at(boundary, context), 0));
            started = true;
          }
        }
        decoder.decode(message);
      }
      if (!decoder.inTransaction()) {
        // A commit brings its end; a keepalive brings how far the server has read past other
        // tables.
        long received = stream.received();
        replay.reached(received);
        if (replay.hasPassed() && (received > boundary || !started)) {
          boundary = Math.max(boundary, received);
          listener.accept(
              new LogEvent.Boundary(
                  origin.at(boundary, context),
                  message == null || !started ? 0 : decoder.commitMillis()));
          started = true;
        }
      }
      if (replay.hasPassed() && acknowledged > confirmed) {
        confirmed = acknowledged;
        stream.confirm(confirmed);
      }
      if (message == null) {
        Thread.sleep(pause);
        pause = Math.min(2 * pause, LONGEST_PAUSE_MILLIS);
      }
    }
    return origin.at(boundary, context);
  }

  private PostgresConnectorConfig connectorConfig() {
    Map<String, String> options = PostgresDatabase.options(slot.source().endpoint());
    // The connector writes host:port into a URL, so all hosts but the last port fit in the host.
    String addresses = PostgresDatabase.addresses(options);
    int lastColon = addresses.lastIndexOf(':');
    PostgresSourceConfigFactory factory = new PostgresSourceConfigFactory();
    factory.hostname(addresses.substring(0, lastColon));
    factory.port(Integer.parseInt(addresses.substring(lastColon + 1)));
    factory.database(URLEncoder.encode(slot.source().name(), UTF_8));
    factory.username(options.getOrDefault("user", System.getProperty("user.name")));
    factory.password(options.getOrDefault("password", ""));
    factory.slotName(slot.name());
    factory.decodingPluginName("pgoutput");
    Stream.of(PGProperty.PG_HOST, PGProperty.PG_PORT, PGProperty.PG_DBNAME)
        .forEach(part -> options.remove(part.getName()));
    options.putIfAbsent(PGProperty.SOCKET_FACTORY.getName(), PacedSocketFactory.class.getName());
    Properties properties = new Properties();
    options.forEach((key, value) -> properties.setProperty("database." + key, value));
    properties.setProperty("database.allowEncodingChanges", "true");

    factory.debeziumProperties(properties);
    return factory.create(0).getDbzConnectorConfig();
  }

  @Override
  public void acknowledge(LogPosition position) {
    acknowledged = position.offset();
  }

  @Override
  public void stop() {
    running = false;
  }
}
