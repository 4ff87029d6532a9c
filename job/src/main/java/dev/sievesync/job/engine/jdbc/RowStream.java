package dev.sievesync.job.engine.jdbc;

import dev.sievesync.udf.row.Column;
import dev.sievesync.udf.row.Row;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;

/** Reads a query's rows in batches, with no more of them in memory than a batch takes. */
public final class RowStream {
  public static final long BATCH_BYTES = 4 << 20;
  private static final int MOST_FETCHED_ROWS = 2_000;

  private RowStream() {}

  /** Takes each batch, with about how much heap it needs. */
  public interface Receiver<E extends Exception> {
    void accept(List<Row> rows, long bytes) throws SQLException, E;
  }

  /** Runs a query that {@link RowSelect#prepareStreaming} has prepared. */
  public static <E extends Exception> void read(
      RowSelect select, PreparedStatement query, List<Column> columns, Receiver<E> receiver)
      throws SQLException, E {
    read(select, query, columns, Integer.MAX_VALUE, BATCH_BYTES, receiver);
  }

  /** The same, with at most {@code mostRows} and about {@code mostBytes} in a batch. */
  public static <E extends Exception> void read(
      RowSelect select,
      PreparedStatement query,
      List<Column> columns,
      int mostRows,
      long mostBytes,
      Receiver<E> receiver)
      throws SQLException, E {
    int mostFetched = Math.min(mostRows, MOST_FETCHED_ROWS);
    try (ResultSet result = query.executeQuery()) {
      List<Row> batch = new ArrayList<>();
      long bytes = 0;
      long largestRow = 0;
      while (result.next()) {
        Row row = select.readRow(result, columns);
        batch.add(row);
        long rowBytes = row.heapBytes();
        bytes += rowBytes;
        if (rowBytes > largestRow) {
          largestRow = rowBytes;
          select.limitFetch(result, (int) Math.min(mostBytes / largestRow + 1, mostFetched));
        }
        if (bytes >= mostBytes || batch.size() >= mostRows) {
          receiver.accept(batch, bytes);
          batch = new ArrayList<>();
          bytes = 0;
        }
      }
      if (!batch.isEmpty()) {
        receiver.accept(batch, bytes);
      }
    }
  }
}
