package dev.sievesync.job.engine.postgres.wal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.sievesync.job.engine.postgres.PostgresInheritance;
import dev.sievesync.job.engine.source.LogScope;
import dev.sievesync.job.engine.source.LoggedTable;
import dev.sievesync.job.engine.source.TableVersion;
import io.debezium.connector.postgresql.PostgresConnectorConfig;
import io.debezium.connector.postgresql.PostgresTopicSelector;
import io.debezium.connector.postgresql.PostgresType;
import io.debezium.connector.postgresql.PostgresValueConverter;
import io.debezium.connector.postgresql.TypeRegistry;
import io.debezium.connector.postgresql.connection.PostgresConnection;
import io.debezium.connector.postgresql.connection.PostgresDefaultValueConverter;
import io.debezium.relational.Table;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.flink.cdc.connectors.postgres.source.schema.RelationAwarePostgresSchema;

/**
 * The tables as the decoder sees them: every column is text, so each value arrives as the server
 * printed it. The connector's own conversions lose NaN, infinite dates, intervals and more, and its
 * reading of Relation messages garbles names outside ASCII.
 */
final class WalRelations extends RelationAwarePostgresSchema {
  private final Map<Integer, List<Integer>> tableIndexesByOid = new HashMap<>();

  /** By oid, and then by the index of the logged table. */
  private final Map<Integer, Map<Integer, Relation>> relations = new HashMap<>();

  private final Map<Integer, RelationMessage> messages = new HashMap<>();

  private WalRelations(
      PostgresConnectorConfig config,
      TypeRegistry types,
      PostgresValueConverter values,
      PostgresConnection connection,
      List<LoggedTable> tables) {
    super(
        config,
        types,
        new PostgresDefaultValueConverter(values, connection.getTimestampUtils()),
        PostgresTopicSelector.create(config),
        values);

    for (int i = 0; i < tables.size(); i++) {
      for (long oid : PostgresInheritance.oids(tables.get(i).schema())) {
        tableIndexesByOid.computeIfAbsent((int) oid, unused -> new ArrayList<>()).add(i);
      }
    }
    // Changes are numbered by counting, so a replay must feed the tables in the same order.
    tableIndexesByOid
        .values()
        .forEach(
            indexes ->
                indexes.sort(
                    Comparator.comparing(index -> tables.get(index).schema().name().id())));
  }

  static WalRelations create(
      PostgresConnectorConfig config, PostgresConnection connection, List<LoggedTable> tables) {
    TypeRegistry types = new TextOnly(connection);
    return new WalRelations(
        config, types, PostgresValueConverter.of(config, UTF_8, types), connection, tables);
  }

  /** Takes in a Relation message, whose type byte has been read. */
  void describe(ByteBuffer message) {
    int oid = message.getInt();
    if (!tableIndexes(oid).isEmpty()) {
      messages.put(oid, RelationMessage.read(oid, message));
      relations.remove(oid);
    }
  }

  /**
   * The logged tables that have the rows of this one: itself, and those that it inherits from. None
   * for a table that the job once had, or one that was dropped and made again.
   */
  List<Integer> tableIndexes(int oid) {
    return tableIndexesByOid.getOrDefault(oid, List.of());
  }

  /** Whether the logged table has had no change under this oid since its last Relation message. */
  boolean isNewlyDescribed(int oid, int tableIndex) {
    return !relations.getOrDefault(oid, Map.of()).containsKey(tableIndex);
  }

  /** A logged table as the stream sends it in the scope's transaction. */
  Relation relation(int oid, int tableIndex, LogScope scope) {
    Optional<TableVersion> version = scope.version(tableIndex);
    Map<Integer, Relation> byTable = relations.computeIfAbsent(oid, unused -> new HashMap<>());
    Relation known = byTable.get(tableIndex);
    if (known == null || !known.version().equals(version)) {
      known =
          Relation.of(
              tableIndex,
              scope.tables().get(tableIndex),
              version,
              requireNonNull(messages.get(oid)));
      byTable.put(tableIndex, known);
    }
    return known;
  }

  @Override
  public Table tableFor(int oid) {
    // Each has a text column for every column in the message, so any will do.
    return requireNonNull(relations.get(oid)).values().iterator().next().asText();
  }

  /** The decoder looks the type up for every value, and the registry parses the name each time. */
  private static final class TextOnly extends TypeRegistry {
    private final PostgresType text;

    TextOnly(PostgresConnection connection) {
      super(connection);
      text = super.get("text");
    }

    @Override
    public PostgresType get(String name) {
      return text;
    }
  }
}
