package dev.sievesync.job.engine;

import dev.sievesync.job.config.Endpoint;
import dev.sievesync.udf.row.Kind;
import dev.sievesync.udf.row.TableName;
import java.io.Serializable;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/** A way to one catalog of one server. It holds no connection, so it can travel in a job graph. */
public interface Database extends Serializable {
  Endpoint endpoint();

  /** A new session, in auto-commit mode, that spells values as {@link Kind} describes. */
  Connection connect() throws SQLException;

  Catalog catalog(Connection connection);

  String quote(String identifier);

  default String qualify(TableName table) {
    return quote(table.namespace()) + "." + quote(table.name());
  }

  /** Binds a value that is spelt as in a {@link Row}, so that it compares exactly. */
  void bind(PreparedStatement statement, int parameter, Kind kind, byte @Nullable [] value)
      throws SQLException;
}
