package dev.sievesync.job.testing;

import dev.sievesync.job.demo.ThrowawayServer;
import dev.sievesync.job.engine.jdbc.Sql;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.StringJoiner;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;

/** One test's own namespace on a server, seen through the plain driver. */
public final class Side implements AutoCloseable {
  /** A server that outlives the tests has the namespaces of earlier runs. */
  private static final AtomicInteger NUMBERS =
      new AtomicInteger(ExternalServer.isAnyGiven() ? new Random().nextInt(1_000_000) * 1_000 : 0);

  public final TestEngine engine;
  public final ThrowawayServer server;
  public final String catalog;
  public final String namespace;
  private final List<Connection> others = new CopyOnWriteArrayList<>();
  private Connection connection;

  public Side(TestEngine engine, String role) throws Exception {
    this.engine = engine;
    this.server = engine.server(role);
    this.catalog = engine.catalog(role);
    this.namespace = role + NUMBERS.incrementAndGet();
    this.connection = server.connect(catalog);
    Sql.execute(connection, engine.session().toArray(String[]::new));
    if (role.equals("source")) {
      create();
    }
  }

  /** A destination's namespace is left for the job to create, unless the test calls this. */
  public void create() {
    execute("CREATE SCHEMA " + namespace, engine.use(namespace));
  }

  /** Stops the server, which cuts every connection to it, and starts it again. */
  public void restartServer() throws Exception {
    server.stop();
    server.launch();
    connection = server.connect(catalog);
    execute(engine.session());
    if (!rows("SELECT 1 FROM information_schema.schemata WHERE schema_name = '" + namespace + "'")
        .isEmpty()) {
      enter();
    }
  }

  public String url() {
    return server.url(catalog);
  }

  /** Another session in the namespace. It ends with the test at the latest. */
  public Connection connect() throws SQLException {
    Connection other = server.connect(catalog);
    Sql.execute(other, engine.session().toArray(String[]::new));
    Sql.execute(other, engine.use(namespace));
    others.add(other);
    return other;
  }

  public void execute(String... statements) {
    execute(List.of(statements));
  }

  public void execute(List<String> statements) {
    try {
      Sql.execute(connection, statements.toArray(String[]::new));
    } catch (SQLException e) {
      throw new IllegalStateException(e);
    }
  }

  public void update(String statement, Object... parameters) throws SQLException {
    Sql.update(connection, statement, parameters);
  }

  /** Switches to the namespace, which a job may have created since. */
  public Side enter() {
    execute(engine.use(namespace));
    return this;
  }

  public long number(String query) {
    return Long.parseLong(rows(query).get(0));
  }

  /** Each row as text in which equal values of the two engines look alike, in the query's order. */
  public List<String> rows(String query) {
    try (Statement statement = connection.createStatement();
        ResultSet result = statement.executeQuery(query)) {
      List<String> rows = new ArrayList<>();
      while (result.next()) {
        StringJoiner row = new StringJoiner("|");
        for (int i = 1; i <= result.getMetaData().getColumnCount(); i++) {
          row.add(engine.spell(result, i));
        }
        rows.add(row.toString());
      }
      return rows;
    } catch (SQLException e) {
      throw new IllegalStateException(e);
    }
  }

  @Override
  public void close() throws SQLException {
    others.forEach(Sql::abort);
    connection.close();
  }
}
