package dev.sievesync.job.testing;

import dev.sievesync.job.engine.jdbc.Sql;
import java.sql.Connection;
import java.sql.SQLException;

/** A transaction on {@code items} that has updated, deleted and inserted, and is left open. */
public final class OpenTransaction {
  private final Connection connection;
  private final int first;

  /** Each {@code number} up to 15 has its own rows among those that {@link Churn} leaves alone. */
  public OpenTransaction(Side source, int number) throws SQLException {
    first = Churn.HOT_KEYS + 11 + 10 * number;
    connection = source.connect();
    connection.setAutoCommit(false);
    Sql.update(
        connection, "UPDATE items SET version = version + 1, pad = 'held' WHERE id = ?", first);
    Sql.update(connection, "UPDATE items SET grp = 9 WHERE id = ?", first + 1);
    Sql.update(connection, "DELETE FROM items WHERE id = ?", first + 2);
    Sql.update(connection, "INSERT INTO items VALUES (?, 1, 0, 'held')", -first);
  }

  public void commit() throws SQLException {
    Sql.update(
        connection, "UPDATE items SET version = version + 1, pad = 'late' WHERE id = ?", first + 3);
    connection.commit();
    connection.close();
  }
}
