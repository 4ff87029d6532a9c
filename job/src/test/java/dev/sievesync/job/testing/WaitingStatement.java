package dev.sievesync.job.testing;

import dev.sievesync.job.engine.jdbc.Sql;
import dev.sievesync.job.engine.mysql.MySqlSession;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.UUID;
import java.util.concurrent.FutureTask;

/**
 * A statement on MySQL that runs until it is cancelled or closed. It holds an emoji, which the
 * server's {@code information_schema} cannot show.
 */
public final class WaitingStatement implements AutoCloseable {
  private final Connection holder;
  private final Connection waiter;
  private final long id;

  public WaitingStatement(Side side, String comment) throws SQLException {
    holder = side.server.connect(side.catalog);
    waiter = side.server.connect(side.catalog);
    id = Long.parseLong(Sql.string(waiter, "SELECT CONNECTION_ID()"));
    String lock = "GET_LOCK('%s', 600)".formatted(UUID.randomUUID());
    Sql.execute(holder, "DO " + lock);
    String statement = comment + " DO '\ud83d\ude00', " + lock;
    new Thread(new FutureTask<>(() -> Sql.update(waiter, statement))).start();
    Patience.await().until(this::isRunning);
  }

  public boolean isRunning() throws SQLException {
    return MySqlSession.list(holder).stream()
        .anyMatch(session -> session.id() == id && session.statement().contains("GET_LOCK"));
  }

  @Override
  public void close() {
    Sql.abort(holder);
    Sql.abort(waiter);
  }
}
