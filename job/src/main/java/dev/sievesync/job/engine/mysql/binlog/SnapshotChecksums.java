package dev.sievesync.job.engine.mysql.binlog;

import dev.sievesync.job.engine.jdbc.Failures;
import dev.sievesync.job.engine.jdbc.RowSelect;
import dev.sievesync.job.engine.jdbc.RowStream;
import dev.sievesync.job.engine.jdbc.Sql;
import dev.sievesync.job.engine.mysql.MySqlSource;
import dev.sievesync.job.engine.mysql.binlog.values.BinlogValues;
import dev.sievesync.job.engine.source.LogEvent;
import dev.sievesync.job.engine.source.LogPosition;
import dev.sievesync.job.engine.source.LogReader;
import dev.sievesync.job.engine.source.LoggedTable;
import dev.sievesync.udf.objects.Cascade;
import dev.sievesync.udf.row.Column;
import dev.sievesync.udf.row.Row;
import dev.sievesync.udf.row.TableName;
import dev.sievesync.udf.row.TableSchema;
import java.nio.ByteBuffer;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.codec.digest.DigestUtils;
import org.jspecify.annotations.Nullable;

/**
 * Finds a snapshot's position in Oracle MySQL's binlog from its rows, for tables that are written
 * so often that every {@link SnapshotWindow} has a change to them.
 *
 * <p>A checksum here is the sum of the rows' hashes, so each logged change moves it by a known
 * amount. Two snapshots are taken, one after the other. Each lies somewhere in its window, and the
 * difference of their checksums must equal the changes between them. That picks out the second
 * one's position, unless equal rows leave several that fit.
 */
public final class SnapshotChecksums {
  private final MySqlSource source;
  private final List<LoggedTable> logged = new ArrayList<>();
  private final Set<TableName> parents = new HashSet<>();

  /** The first so many of {@link #logged} are summed. The others can cascade to them. */
  private final int summed;

  public SnapshotChecksums(MySqlSource source, Connection connection, List<TableName> tables)
      throws SQLException {
    this.source = source;
    for (TableSchema table : source.catalog(connection).describeAll(tables).values()) {
      logged.add(
          reading(
              table,
              table.columns().stream()
                  .filter(column -> BinlogValues.obstacle(column.type(), true).isEmpty())
                  .map(Column::name)));
    }
    summed = logged.size();
    List<Cascade> cascades = new ArrayList<>();
    for (LoggedTable table : logged) {
      cascades.addAll(source.cascadesInto(connection, table.schema()));
    }
    for (Cascade cascade : cascades) {
      TableName parent = cascade.parent().name();
      if (parents.add(parent) && !tables.contains(parent)) {
        logged.add(
            reading(
                cascade.parent(),
                cascades.stream()
                    .filter(other -> other.parent().name().equals(parent))
                    .flatMap(other -> other.watched().stream())));
      }
    }
  }

  private static LoggedTable reading(TableSchema table, Stream<String> columns) {
    Set<String> names = columns.collect(Collectors.toSet());
    return new LoggedTable(table, names, names, names);
  }

  /** Takes a snapshot on the connection, and returns its position if only one fits. */
  public Optional<LogPosition> begin(Connection connection)
      throws SQLException, InterruptedException {
    // No XA transaction that commits after this position has its rows before it.
    LogPosition start = new Binlog(source, logged).visible(notice -> {});
    try (Connection earlier = MySqlSnapshots.repeatable(source.connect())) {
      SnapshotWindow first = SnapshotWindow.begin(source, earlier);
      SnapshotWindow second = SnapshotWindow.begin(source, connection);
      LoggedSums sums = new LoggedSums(start, second.to());
      if (!sums.read()) {
        return Optional.empty();
      }
      long difference = checksum(connection) - checksum(earlier);
      Set<Long> origins = new HashSet<>(sums.within(first).values());
      NavigableMap<LogPosition, Long> fitting = new TreeMap<>(sums.within(second));
      fitting.values().removeIf(sum -> !origins.contains(sum - difference));
      // At positions with one checksum the tables hold the same rows, so any of them will do.
      return Set.copyOf(fitting.values()).size() == 1
          ? Optional.of(fitting.firstKey())
          : Optional.empty();
    }
  }

  private long checksum(Connection snapshot) throws SQLException {
    RowSelect select = source.rowSelect();
    AtomicLong sum = new AtomicLong();
    for (int i = 0; i < summed; i++) {
      int tableIndex = i;
      LoggedTable table = logged.get(tableIndex);
      List<Column> columns =
          table.schema().columns().stream()
              .filter(column -> table.needed().contains(column.name()))
              .toList();
      try (PreparedStatement query =
          select.prepareStreaming(
              Sql.untimed(snapshot),
              "SELECT "
                  + select.selectList(columns)
                  + " FROM "
                  + source.qualify(table.schema().name()))) {
        RowStream.read(
            select,
            query,
            columns,
            (rows, bytes) -> rows.forEach(row -> sum.addAndGet(hash(tableIndex, row))));
      }
    }
    return sum.get();
  }

  private static long hash(int table, Row row) {
    byte[] cells = row.packed();
    return ByteBuffer.wrap(
            DigestUtils.sha256(
                ByteBuffer.allocate(Integer.BYTES + cells.length).putInt(table).put(cells).array()))
        .getLong();
  }

  /** How far the logged changes have moved the checksum, at each position between transactions. */
  private final class LoggedSums implements LogReader.Listener {
    private final NavigableMap<LogPosition, Long> byPosition = new ConcurrentSkipListMap<>();
    private final LogPosition end;
    private final LogReader reader;
    private final List<int[]> needed = logged.stream().map(LoggedSums::neededColumns).toList();
    private long sum;
    private volatile boolean complete = true;
    private volatile boolean ended;

    LoggedSums(LogPosition start, LogPosition end) {
      this.end = end;
      this.reader =
          new BinlogReader(source, logged, start, Collections.nCopies(logged.size(), start));
    }

    private static int[] neededColumns(LoggedTable table) {
      List<Column> columns = table.schema().columns();
      return IntStream.range(0, columns.size())
          .filter(i -> table.needed().contains(columns.get(i).name()))
          .toArray();
    }

    /** Returns false if the tables may also have changed in a way that is not logged as rows. */
    boolean read() throws SQLException, InterruptedException {
      try {
        reader.run(this);
      } catch (SQLException | InterruptedException | RuntimeException e) {
        throw e;
      } catch (Exception e) {
        throw new SQLException("The binlog could not be read: " + Failures.explain(e), "08006", e);
      }
      return ended && complete;
    }

    NavigableMap<LogPosition, Long> within(SnapshotWindow window) {
      return byPosition.subMap(window.from(), true, window.to(), true);
    }

    @Override
    public void accept(LogEvent event) {
      if (ended) {
        return;
      }
      if (event instanceof LogEvent.Boundary boundary) {
        byPosition.putIfAbsent(boundary.position(), sum);
        if (boundary.position().compareTo(end) >= 0) {
          ended = true;
          reader.stop();
        }
      } else if (event instanceof LogEvent.RowChange change) {
        Row before = change.before();
        if (parents.contains(logged.get(change.table()).schema().name())
            && before != null
            && !before.equals(change.after())) {
          complete = false;
        }
        sum += loggedHash(change.table(), change.after()) - loggedHash(change.table(), before);
      }
    }

    private long loggedHash(int table, @Nullable Row row) {
      return row == null || table >= summed ? 0 : hash(table, row.project(needed.get(table)));
    }

    @Override
    public void abandon(TableName table, String cause) {
      if (!ended) {
        complete = false;
      }
    }
  }
}
