package dev.sievesync.job.engine.mysql.binlog;

import com.github.shyiko.mysql.binlog.event.TableMapEventData;
import com.github.shyiko.mysql.binlog.event.deserialization.TableMapEventDataDeserializer;
import com.github.shyiko.mysql.binlog.io.ByteArrayInputStream;
import dev.sievesync.job.engine.mysql.MySqlDatabase;
import dev.sievesync.job.engine.mysql.MySqlSource;
import dev.sievesync.job.engine.mysql.binlog.values.BinlogCharsets;
import dev.sievesync.job.engine.mysql.binlog.values.BinlogValues;
import dev.sievesync.job.engine.mysql.binlog.values.EventBytes;
import dev.sievesync.job.engine.mysql.binlog.values.EventInput;
import dev.sievesync.job.engine.mysql.binlog.values.JsonDiffs;
import dev.sievesync.job.engine.mysql.binlog.values.RowsEventType;
import dev.sievesync.job.engine.mysql.binlog.values.RowsEventType.Operation;
import dev.sievesync.job.engine.source.LogEvent.RowChange;
import dev.sievesync.job.engine.source.LogScope;
import dev.sievesync.job.engine.source.LoggedTable;
import dev.sievesync.job.engine.source.TableVersion;
import dev.sievesync.udf.problem.CannotContinueException;
import dev.sievesync.udf.problem.PlanOutdatedException;
import dev.sievesync.udf.row.RowBuilder;
import dev.sievesync.udf.row.TableName;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.function.UnaryOperator;

/** Picks the logged tables' events out of the binlog and decodes their rows. */
final class BinlogTables {
  private static final int TABLE_ID_BYTES = 6;
  private static final byte BLOB = (byte) 252;
  private static final byte VARCHAR = 15;

  /**
   * Column types that the client does not know, each with one that is laid out alike: MariaDB's
   * compressed blob and varchar, and MySQL's vector.
   */
  private static final Map<Byte, Byte> LAID_OUT_AS =
      Map.of((byte) 140, BLOB, (byte) 141, VARCHAR, (byte) 242, BLOB);

  interface Changes {
    void add(RowChange change) throws SQLException, InterruptedException;
  }

  /** A table as its last Table_map event laid it out. */
  private static final class Mapped {
    final int tableIndex;
    BinlogValues values;

    /** The earlier form that {@code values} reads, if it does. */
    Optional<TableVersion> version = Optional.empty();

    byte[] event = {};
    long number = -1;

    /** How many columns its logged rows are known to have. */
    int width;

    /** How many of them are {@link HiddenColumns} that come first. */
    int leading;

    Mapped(int tableIndex, BinlogValues values, int width) {
      this.tableIndex = tableIndex;
      this.values = values;
      this.width = width;
    }
  }

  private final MySqlSource source;
  private final LogScope scope;
  private final BinlogCharsets charsets;
  private final UnaryOperator<String> fold;
  private final RowBuilder builder = new RowBuilder();
  private final Map<TableName, Mapped> byName = new HashMap<>();
  private final Map<Long, Mapped> byNumber = new HashMap<>();

  BinlogTables(MySqlSource source, Connection connection, LogScope scope, BinlogCharsets charsets)
      throws SQLException {
    this.source = source;
    this.scope = scope;
    this.charsets = charsets;
    this.fold = MySqlDatabase.tableNameFolding(connection);
    for (LoggedTable table : scope.tables()) {
      TableName name = table.schema().name();
      byName.put(
          folded(name),
          new Mapped(
              byName.size(),
              new BinlogValues(table, Optional.empty(), charsets, builder),
              table.schema().columns().size()));
    }
  }

  /** Takes in a Table_map event, which gives a table its number for the rows that follow. */
  void map(byte[] event) throws IOException, SQLException {
    long number = new EventInput(event).readLong(TABLE_ID_BYTES);
    Mapped known = byNumber.get(number);
    if (known != null
        && Arrays.equals(known.event, event)
        && known.version.equals(scope.version(known.tableIndex))) {
      return;
    }
    byNumber.remove(number);
    Mapped mapped = byName.get(folded(BinlogBodies.mappedTable(event)));
    if (mapped == null || !scope.follows(mapped.tableIndex)) {
      return;
    }
    TableMapEventData layout = layout(event, BinlogBodies.mappedColumnsAt(event));
    if (!fitVersion(mapped, layout.getColumnTypes().length)
        || (layout.getColumnTypes().length != mapped.width
            && !fitWidth(mapped, layout.getColumnTypes()))) {
      return;
    }
    mapped.values.use(layout, mapped.leading);
    mapped.event = event;
    byNumber.remove(mapped.number, mapped);
    mapped.number = number;
    byNumber.put(number, mapped);
  }

  /**
   * Returns false if the table is no longer followed, as its rows here cannot be brought up to
   * date.
   */
  private boolean fitVersion(Mapped mapped, int loggedWidth) throws SQLException {
    LoggedTable table = scope.tables().get(mapped.tableIndex);
    Optional<TableVersion> version = scope.version(mapped.tableIndex);
    Optional<String> doubt =
        version.flatMap(
            old ->
                old.width() == loggedWidth
                    ? old.doubt(table.schema(), table.needed())
                    : Optional.of(PlanOutdatedException.ALTERED));
    if (doubt.isPresent()) {
      scope.abandon(mapped.tableIndex, doubt.get());
    } else if (!version.equals(mapped.version)) {
      mapped.version = version;
      mapped.values = new BinlogValues(table, version, charsets, builder);
      mapped.width = version.map(TableVersion::width).orElse(table.schema().columns().size());
      mapped.leading = 0;
    }
    return doubt.isEmpty();
  }

  /**
   * Returns false if the table is no longer followed, as it was altered with no trace in the log.
   */
  private boolean fitWidth(Mapped mapped, byte[] loggedTypes) throws SQLException {
    LoggedTable table = scope.tables().get(mapped.tableIndex);
    OptionalInt leading;
    try (Connection connection = source.connect()) {
      HiddenColumns hidden = new HiddenColumns(connection, table);
      if (hidden.isAltered(source)) {
        scope.abandon(mapped.tableIndex, PlanOutdatedException.ALTERED);
        return false;
      }
      leading = hidden.leading(loggedTypes);
    }
    if (leading.isEmpty()) {
      String cause =
          "the binlog has %d columns for it, and the catalog %d"
              .formatted(loggedTypes.length, table.schema().columns().size());
      // A new plan would be the same, so copying again by itself could repeat at every change.
      scope.abandon(mapped.tableIndex, cause);
      throw new CannotContinueException(
          ("%s: %s, so its changes cannot be read. If it was altered and changed back with"
                  + " sql_log_bin=0, run the job again, which copies it again. If the server hides"
                  + " columns of it, have them shown, or list the table under TableExcludes.")
              .formatted(table.schema().name(), cause));
    }
    mapped.width = loggedTypes.length;
    mapped.leading = leading.getAsInt();
    return true;
  }

  /** Leaves off the optional metadata, which is not needed and differs between the servers. */
  private static TableMapEventData layout(byte[] event, int columnsAt) throws IOException {
    ByteArrayInputStream in =
        new ByteArrayInputStream(Arrays.copyOfRange(event, columnsAt, event.length));
    int columns = in.readPackedInteger();
    byte[] plain = event.clone();
    int typesAt = event.length - in.available();
    for (int i = typesAt; i < typesAt + columns; i++) {
      plain[i] = LAID_OUT_AS.getOrDefault(plain[i], plain[i]);
    }
    in.read(columns);
    in.read(in.readPackedInteger() + (columns + 7) / 8);
    return new TableMapEventDataDeserializer()
        .deserialize(new ByteArrayInputStream(Arrays.copyOf(plain, event.length - in.available())));
  }

  /** Decodes a rows event, if it is one of a logged table. */
  void rows(RowsEventType type, byte[] event, Changes changes)
      throws IOException, SQLException, InterruptedException {
    EventInput in = new EventInput(event);
    Mapped mapped = byNumber.get(in.readLong(TABLE_ID_BYTES));
    if (mapped == null || !scope.follows(mapped.tableIndex)) {
      return;
    }
    boolean mayCascade = InnoDbCascades.mayFollow(type.version(), in.readInteger(2));
    Operation operation = type.operation();
    if (type.version() == 2) {
      in.read(in.readInteger(2) - 2);
    }
    int width = in.readPackedInteger();
    BitSet first = in.readBitSet(width, true);
    boolean hasTwoRows = operation == Operation.UPDATE || operation == Operation.PARTIAL_UPDATE;
    BitSet second = hasTwoRows ? in.readBitSet(width, true) : first;
    if (first.cardinality() < width || second.cardinality() < width) {
      scope.abandon(
          mapped.tableIndex, "a change was logged by a session whose binlog_row_image is not FULL");
      return;
    }
    if (type.compressed()) {
      in = new EventInput(EventBytes.inflate(event, event.length - in.available()));
    }
    try {
      while (in.available() > 0) {
        RowChange change =
            scope.withoutReloaded(mapped.values.change(mapped.tableIndex, operation, in));
        changes.add(mayCascade ? change : change.withoutCascades());
      }
    } catch (JsonDiffs.MismatchException e) {
      scope.abandon(mapped.tableIndex, String.valueOf(e.getMessage()));
    }
  }

  private TableName folded(TableName table) {
    return new TableName("", fold.apply(table.namespace()), fold.apply(table.name()));
  }
}
