package dev.sievesync.job.engine.postgres.wal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.sievesync.job.engine.postgres.PostgresCatalog;
import dev.sievesync.job.engine.source.LoggedTable;
import dev.sievesync.udf.row.Column;
import dev.sievesync.udf.row.Kind;
import dev.sievesync.udf.row.Row;
import dev.sievesync.udf.row.TableName;
import io.debezium.connector.postgresql.PostgresConnectorConfig;
import io.debezium.connector.postgresql.PostgresTopicSelector;
import io.debezium.connector.postgresql.PostgresType;
import io.debezium.connector.postgresql.PostgresValueConverter;
import io.debezium.connector.postgresql.TypeRegistry;
import io.debezium.connector.postgresql.connection.PostgresConnection;
import io.debezium.connector.postgresql.connection.PostgresDefaultValueConverter;
import io.debezium.relational.Table;
import io.debezium.relational.TableEditor;
import io.debezium.relational.TableId;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.flink.cdc.connectors.postgres.source.schema.RelationAwarePostgresSchema;
import org.jspecify.annotations.Nullable;

/**
 * The tables as the decoder sees them: every column is text, so each value arrives as the server
 * printed it. The connector's own conversions lose NaN, infinite dates, intervals and more, and its
 * reading of Relation messages garbles names outside ASCII.
 */
final class WalRelations extends RelationAwarePostgresSchema {
  private final Map<Long, Integer> tableIndexByOid = new HashMap<>();
  private final Map<Integer, Relation> relations = new HashMap<>();
  private final List<LoggedTable> tables;

  /** A column of a Relation message. */
  private record Sent(boolean identifies, String name, String type) {}

  /**
   * A logged table as the stream sends it.
   *
   * @param columns for each column in the stream, its index in the table, or -1 if not needed
   * @param oldColumns the same for an old row
   * @param computed the needed generated columns that the stream leaves out
   * @param enums indexes in the table of the needed enum columns
   * @param mismatch how it differs from the planned table; else empty
   */
  record Relation(
      int tableIndex,
      LoggedTable table,
      List<Integer> columns,
      List<Integer> oldColumns,
      Table asText,
      List<Column> computed,
      List<Integer> enums,
      String mismatch) {
    /** The stream does not tell of a label that was added or renamed. */
    boolean knowsLabelsOf(@Nullable Row row) {
      for (int column : enums) {
        String label = row == null ? null : row.text(column);
        if (label != null
            && !table.schema().columns().get(column).type().labels().contains(label)) {
          return false;
        }
      }
      return true;
    }
  }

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
    this.tables = tables;
    for (int i = 0; i < tables.size(); i++) {
      tableIndexByOid.put(PostgresCatalog.oid(tables.get(i).schema()), i);
    }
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
    Integer tableIndex = tableIndexByOid.get(Integer.toUnsignedLong(oid));
    if (tableIndex == null) {
      return;
    }
    LoggedTable table = tables.get(tableIndex);
    TableName planned = table.schema().name();
    boolean renamed =
        !planned.equals(new TableName(planned.catalog(), string(message), string(message)));
    String mismatch = renamed ? "the table was renamed at the source" : "";
    boolean fullIdentity = message.get() == 'f';
    List<String> names = table.schema().columnNames();
    List<String> types = PostgresCatalog.wireTypes(table.schema());
    List<Integer> columns = new ArrayList<>();
    List<Sent> sent = new ArrayList<>();
    for (int i = message.getShort(); i > 0; i--) {
      sent.add(
          new Sent(
              (message.get() & 1) != 0,
              string(message),
              Integer.toUnsignedString(message.getInt()) + ":" + message.getInt()));
    }
    List<Column> computed =
        GeneratedValues.outputs(table).stream()
            .filter(column -> sent.stream().noneMatch(each -> each.name().equals(column.name())))
            .toList();
    Set<String> missing = new HashSet<>(table.needed());
    GeneratedValues.inputs(table, computed).forEach(column -> missing.add(column.name()));
    computed.forEach(column -> missing.remove(column.name()));
    if (!fullIdentity && GeneratedValues.identifyRows(table, computed)) {
      mismatch = "its key or replica identity was altered at the source";
    }
    TableEditor asText = Table.editor().tableId(new TableId(null, "wal", "t" + tableIndex));
    for (Sent each : sent) {
      String name = each.name();
      int column = names.indexOf(name);
      if (column < 0 || !types.get(column).equals(each.type())) {
        mismatch = "the column \"" + name + "\" was added or altered at the source";
      } else if (!fullIdentity && !each.identifies() && table.identifying().contains(name)) {
        mismatch = "its key or replica identity was altered at the source";
      }
      asText.addColumn(
          io.debezium.relational.Column.editor().name("c" + columns.size()).type("text").create());
      columns.add(missing.remove(name) ? column : -1);
    }
    relations.put(
        oid,
        new Relation(
            tableIndex,
            table,
            columns,
            // Generated columns are computed from the old row's other values.
            columns.stream()
                .map(
                    column ->
                        column < 0
                                || !computed.isEmpty()
                                || table.neededWhenOld().contains(names.get(column))
                            ? column
                            : -1)
                .toList(),
            asText.create(),
            computed,
            columns.stream()
                .filter(
                    column ->
                        column >= 0
                            && table.schema().columns().get(column).type().kind() == Kind.ENUM)
                .toList(),
            missing.isEmpty()
                ? mismatch
                : "the columns " + missing + " were dropped at the source"));
  }

  /** Null for a table that the job once had, or one that was dropped and made again. */
  @Nullable Relation relation(int oid) {
    return relations.get(oid);
  }

  @Override
  public Table tableFor(int oid) {
    return requireNonNull(relations.get(oid)).asText();
  }

  private static String string(ByteBuffer message) {
    int start = message.position();
    int end = start;
    while (message.get(end) != 0) {
      end++;
    }
    message.position(end + 1);
    return UTF_8.decode(message.slice(start, end - start)).toString();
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
