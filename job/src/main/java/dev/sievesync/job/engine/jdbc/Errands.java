package dev.sievesync.job.engine.jdbc;

import dev.sievesync.job.config.Endpoint;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.apache.flink.util.IOUtils;
import org.jspecify.annotations.Nullable;

/**
 * Runs the few statements that a job sends every few seconds, for which a login would cost more
 * than they do. So an errand leaves its session as a spare for the next one. A library's pool would
 * need an owner to close it, and the parts of a job that share a process have none in common.
 *
 * <p>An errand must leave no lock, temporary table or setting that another would mind. It may meet
 * a server that stopped being the primary a few seconds ago.
 */
public final class Errands {
  /** A new login notices a failover, and lets go of a database that is to be dropped. */
  private static final Duration LIFETIME = Duration.ofSeconds(10);

  /** A job of many databases must not take many more of a server's connections. */
  private static final int MOST_SPARES = 4;

  private static final int PING_SECONDS = 1;
  private static final Errands SHARED = new Errands(LIFETIME);

  /** An errand that gives a value. */
  public interface Question<T> {
    T ask(Connection connection) throws SQLException;
  }

  /** An errand that gives none. */
  public interface Task {
    void run(Connection connection) throws SQLException;
  }

  private record Login(Class<?> kind, Endpoint endpoint, String catalog) {}

  private record Session(Connection connection, CompletableFuture<?> expiry) {}

  private final Duration lifetime;
  private final Map<Login, Session> spares = new HashMap<>();

  Errands(Duration lifetime) {
    this.lifetime = lifetime;
  }

  /** The session is in auto-commit mode, and {@linkplain Database#limitWaits limits its waits}. */
  public static <T> T ask(Database database, Question<T> question) throws SQLException {
    return SHARED.send(database, question);
  }

  public static void run(Database database, Task task) throws SQLException {
    ask(
        database,
        connection -> {
          task.run(connection);
          return true;
        });
  }

  /** For a process that is about to end, as MySQL logs a warning if a client just vanishes. */
  public static void closeSpares() {
    SHARED.dismiss();
  }

  void dismiss() {
    takeAll().forEach(session -> IOUtils.closeQuietly(session.connection()));
  }

  <T> T send(Database database, Question<T> question) throws SQLException {
    Login login = new Login(database.getClass(), database.endpoint(), database.name());
    Session session = take(login);
    if (session != null && !session.connection().isValid(PING_SECONDS)) {
      Sql.abort(session.connection());
      session = null;
    }
    if (session == null) {
      session = open(database, login);
    }
    boolean kept = false;
    try {
      T answer = question.ask(session.connection());
      kept = isClean(session.connection()) && keep(login, session);
      return answer;
    } finally {
      if (!kept) {
        IOUtils.closeQuietly(session.connection());
      }
    }
  }

  private static boolean isClean(Connection connection) throws SQLException {
    return !connection.isClosed() && connection.getAutoCommit();
  }

  @SuppressWarnings("FutureReturnValueIgnored") // Expiring cannot fail.
  private Session open(Database database, Login login) throws SQLException {
    Session session =
        new Session(database.limitWaits(database.connect()), new CompletableFuture<>());
    session
        .expiry()
        .completeOnTimeout(null, lifetime.toMillis(), TimeUnit.MILLISECONDS)
        .thenRunAsync(
            () -> {
              if (remove(login, session)) {
                IOUtils.closeQuietly(session.connection());
              }
            });
    return session;
  }

  private synchronized @Nullable Session take(Login login) {
    return spares.remove(login);
  }

  private synchronized List<Session> takeAll() {
    List<Session> all = new ArrayList<>(spares.values());
    spares.clear();
    return all;
  }

  private synchronized boolean remove(Login login, Session session) {
    return spares.remove(login, session);
  }

  private synchronized boolean keep(Login login, Session session) {
    return !session.expiry().isDone()
        && spares.size() < MOST_SPARES
        && spares.putIfAbsent(login, session) == null;
  }
}
