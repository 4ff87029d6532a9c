package dev.sievesync.job.engine.mysql.binlog;

import com.github.shyiko.mysql.binlog.event.Event;
import dev.sievesync.job.engine.mysql.MySqlSource;
import dev.sievesync.job.engine.mysql.MySqlUrl;
import dev.sievesync.job.engine.mysql.SessionDefaults;
import io.debezium.connector.mysql.MySqlConnection;
import io.debezium.connector.mysql.MySqlOffsetContext;
import io.debezium.connector.mysql.MySqlPartition;
import io.debezium.connector.mysql.MySqlStreamingChangeEventSourceMetrics;
import io.debezium.pipeline.ErrorHandler;
import io.debezium.relational.Table;
import io.debezium.relational.TableId;
import io.debezium.relational.history.TableChanges.TableChange;
import io.debezium.relational.history.TableChanges.TableChangeType;
import java.util.ArrayList;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.ThreadLocalRandom;
import org.apache.flink.cdc.connectors.mysql.debezium.task.MySqlBinlogSplitReadTask;
import org.apache.flink.cdc.connectors.mysql.debezium.task.context.StatefulTaskContext;
import org.apache.flink.cdc.connectors.mysql.source.config.MySqlSourceConfig;
import org.apache.flink.cdc.connectors.mysql.source.config.MySqlSourceConfigFactory;
import org.apache.flink.cdc.connectors.mysql.source.offset.BinlogOffset;
import org.apache.flink.cdc.connectors.mysql.source.split.MySqlBinlogSplit;
import org.apache.flink.util.ExceptionUtils;

/**
 * The binlog's events as the server sends them to a replica. It uses Flink CDC's read task, taking
 * each event before Debezium builds records from it. That layer alters values, skips DDL that it
 * cannot parse and swallows unknown tables.
 */
final class BinlogDump {
  interface Events {
    void accept(Event event) throws Exception;
  }

  private final MySqlSource source;
  private volatile boolean running = true;

  BinlogDump(MySqlSource source) {
    this.source = source;
  }

  /** Hands over the events from an offset on, until {@link #stop} is called. */
  void read(String file, long offset, Events events) throws Exception {
    MySqlUrl url = MySqlUrl.of(source.endpoint());
    MySqlSourceConfig config = connectorConfig(url);
    MySqlBinlogSplit split =
        new MySqlBinlogSplit(
            "binlog",
            BinlogOffset.ofBinlogFilePosition(file, offset),
            BinlogOffset.ofNonStopping(),
            new ArrayList<>(),
            placeholderSchema(),
            0);
    BinlogClient client = new BinlogClient(url);
    try (MySqlConnection metadata = withoutGtids(config)) {
      // Closing the context would throw the reader's failure again and leave its connection open.
      StatefulTaskContext context = new StatefulTaskContext(config, client, metadata);
      context.configure(split);
      // Flink CDC keeps each schema in a static map, and no event is decoded by this one.
      context.getDatabaseSchema().close();
      ErrorHandler errors = context.getErrorHandler();
      Task task = new Task(context, split, events);
      client.prepare(
          failure -> {
            // The handler logs a stack trace, and a disconnect after a stop is no failure.
            if (running) {
              errors.setProducerThrowable(failure);
            }
          });
      task.execute(
          () -> running && errors.getProducerThrowable() == null,
          context.getMySqlPartition(),
          context.getOffsetContext());
      if (running) {
        ExceptionUtils.rethrowException(errors.getProducerThrowable());
      }
    }
  }

  void stop() {
    running = false;
  }

  /**
   * The stream is asked for by file and offset. With GTIDs on, the connector would still parse the
   * server's set, and fail if a transaction ever had a tag.
   */
  private static MySqlConnection withoutGtids(MySqlSourceConfig config) {
    return new MySqlConnection(
        new MySqlConnection.MySqlConnectionConfiguration(
            config.getDbzConfiguration(), config.getJdbcProperties())) {
      @Override
      public boolean isGtidModeEnabled() {
        return false;
      }
    };
  }

  /** The connector refuses to start with no table in its schema, though it decodes none here. */
  private static Map<TableId, TableChange> placeholderSchema() {
    TableId id = new TableId("sievesync", null, "placeholder");
    return Map.of(id, new TableChange(TableChangeType.CREATE, Table.editor().tableId(id).create()));
  }

  private static MySqlSourceConfig connectorConfig(MySqlUrl url) {
    Properties debezium = new Properties();
    url.options().forEach((key, value) -> debezium.setProperty("database." + key, value));
    debezium.merge(
        "database.sessionVariables",
        SessionDefaults.NO_ROW_LIMITS,
        (own, ours) -> own + "," + ours);
    debezium.putAll(BinlogTls.connectorOptions(url));
    debezium.setProperty("snapshot.mode", "never");
    // The client's own reconnect resumes inside a transaction; a restart resumes from a checkpoint.
    debezium.setProperty("connect.keep.alive", "false");
    debezium.setProperty(
        "connect.keep.alive.interval.ms", Long.toString(url.silenceLimit().toMillis() / 4));

    return new MySqlSourceConfigFactory()
        .hostname(url.host())
        .port(url.port())
        .username(url.user())
        .password(url.password())
        .databaseList("")
        .tableList("")
        .serverTimeZone("UTC")

        // The server drops a replica when another connects with its number.
        .serverId(Integer.toString(ThreadLocalRandom.current().nextInt(1 << 24, Integer.MAX_VALUE)))
        .debeziumProperties(debezium)
        .createConfig(0);
  }

  private final class Task extends MySqlBinlogSplitReadTask {
    private final Events events;
    private final ErrorHandler errors;

    Task(StatefulTaskContext context, MySqlBinlogSplit split, Events events) {
      super(
          context.getConnectorConfig(),
          context.getConnection(),
          context.getDispatcher(),
          context.getSignalEventDispatcher(),
          context.getErrorHandler(),
          StatefulTaskContext.getClock(),
          context.getTaskContext(),
          (MySqlStreamingChangeEventSourceMetrics) context.getStreamingChangeEventSourceMetrics(),
          split,
          event -> true);
      this.events = events;
      this.errors = context.getErrorHandler();
    }

    /** The client logs a listener's exception and reads on, so nothing may pass after one. */
    @Override
    protected void handleEvent(MySqlPartition partition, MySqlOffsetContext offsets, Event event) {
      try {
        if (running && errors.getProducerThrowable() == null) {
          events.accept(event);
        }
      } catch (Exception | Error e) {
        // The handler logs a stack trace, and a reader that is stopped at a halt has not failed.
        if (running) {
          errors.setProducerThrowable(e);
        }
      }
    }
  }
}
