package dev.sievesync.job.engine.jdbc;

import static java.util.stream.Collectors.joining;

import dev.sievesync.job.config.Endpoint;
import dev.sievesync.udf.row.Column;
import dev.sievesync.udf.row.Kind;
import dev.sievesync.udf.row.TableName;
import java.io.Serializable;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A way to one catalog of one server. It holds no connection, so it can travel in a job graph. */
public interface Database extends Serializable {
  Duration DEFAULT_SILENCE_LIMIT = Duration.ofSeconds(60);

  Endpoint endpoint();

  /** The catalog that sessions log in to; empty where the endpoint alone decides. */
  default String name() {
    return "";
  }

  /** A new session, in auto-commit mode, that prints values as {@link Kind} describes. */
  Connection connect() throws SQLException;

  /** How long a silent connection is trusted: the driver's socket timeout, in whole seconds. */
  Duration silenceLimit();

  /**
   * For a session whose transactions hold locks. The server gives up a wait for a lock before the
   * driver gives up on the session, and ends a transaction that is idle for twice the {@link
   * #silenceLimit}, as one is after a silent cut. Call it in auto-commit mode.
   *
   * @return the connection, which is closed if this fails
   */
  Connection limitWaits(Connection connection) throws SQLException;

  /** Like {@link #limitWaits}, but the server ends the session once it is idle for the limit. */
  Connection limitIdling(Connection connection) throws SQLException;

  /** Whether the server has seen one session idle for the {@link #silenceLimit}. */
  interface IdleCheck {
    boolean isIdle(Connection other) throws SQLException;
  }

  /** Lets another session check on this one. Empty if the server does not tell. */
  default Optional<IdleCheck> idleCheck(Connection connection) throws SQLException {
    return Optional.empty();
  }

  Catalog catalog(Connection connection);

  /** How many parameters one statement can have. */
  default int mostParameters() {
    return 65_535;
  }

  String quote(String identifier);

  default String qualify(TableName table) {
    return quote(table.namespace()) + "." + quote(table.name());
  }

  default String quoteAll(List<String> identifiers) {
    return identifiers.stream().map(this::quote).collect(joining(", "));
  }

  /** A condition that a column has a row's value, which is bound to each of its parameters. */
  default Equality equalTo(Column column) {
    return new Equality(quote(column.name()) + " = ?", 1);
  }

  /** SQL, and how many parameters it has. */
  record Equality(String sql, int parameters) {}

  /** A condition that compares each column with a parameter. */
  default String allEqual(List<String> columns) {
    return columns.stream().map(column -> quote(column) + " = ?").collect(joining(" AND "));
  }

  /** Binds a value in the text form of a {@link Row}, so that it compares exactly. */
  void bind(PreparedStatement statement, int parameter, Kind kind, byte @Nullable [] value)
      throws SQLException;
}
