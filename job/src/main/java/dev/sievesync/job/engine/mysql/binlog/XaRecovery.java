package dev.sievesync.job.engine.mysql.binlog;

import dev.sievesync.job.engine.jdbc.Sql;
import dev.sievesync.job.engine.mysql.MySqlDatabase;
import dev.sievesync.udf.problem.BadInputException;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Collections;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.regex.Pattern;

/**
 * Asks the server for its prepared XA transactions. Their rows are in the binlog already, but no
 * query sees them, so a copy that starts from a later position must not begin until they have
 * ended.
 */
final class XaRecovery {
  /** The statement that ends a transaction's rows, or that commits them, as the binlog lists it. */
  static final Pattern LOGGED = Pattern.compile("XA (END|COMMIT) (X'\\w*',X'\\w*',-?\\d+)");

  private static final long PAUSE_MILLIS = 1_000;

  /** XAER_RMERR, which is how MySQL 8 refuses a user without XA_RECOVER_ADMIN. */
  private static final Set<Integer> DENIED = Set.of(1227, 1401);

  private XaRecovery() {}

  /** Returns once the transactions that are prepared now have ended. */
  static void awaitPrepared(Connection connection, Consumer<String> notices)
      throws SQLException, InterruptedException {
    List<String> prepared = prepared(connection);
    while (!prepared.isEmpty() && !Collections.disjoint(prepared, prepared(connection))) {
      notices.accept("Waiting for the source's prepared XA transactions to end.");
      Thread.sleep(PAUSE_MILLIS);
    }
  }

  /**
   * The names of the prepared transactions, in the binlog's format. The user needs the privilege to
   * list them only on a server that has run XA transactions.
   */
  static List<String> prepared(Connection connection) throws SQLException {
    Optional<List<String>> listed = list(connection);
    if (listed.isEmpty()
        && Sql.exists(
            connection,
            "SHOW GLOBAL STATUS WHERE Variable_name IN ('Com_xa_start', 'Com_xa_commit') AND Value"
                + " > 0")) {
      throw new BadInputException(
          "source: the server runs XA transactions, and a copy has to wait for the prepared ones,"
              + " which the user may not list. Run: GRANT XA_RECOVER_ADMIN ON *.* TO "
              + MySqlDatabase.currentUser(connection)
              + ";");
    }
    return listed.orElse(List.of());
  }

  static boolean mayList(Connection connection) throws SQLException {
    return list(connection).isPresent();
  }

  private static Optional<List<String>> list(Connection connection) throws SQLException {
    try {
      return Optional.of(Sql.list(connection, "XA RECOVER", XaRecovery::xid));
    } catch (SQLException e) {
      if (!DENIED.contains(e.getErrorCode())) {
        throw e;
      }
      return Optional.empty();
    }
  }

  /** What would keep a copy from starting. A job that only follows the binlog can go on. */
  static List<String> obstacles(Connection connection) throws SQLException {
    try {
      prepared(connection);
      return List.of();
    } catch (BadInputException e) {
      return e.problems();
    }
  }

  private static String xid(ResultSet row) throws SQLException {
    String hex = HexFormat.of().formatHex(row.getBytes("data"));
    int cut = 2 * row.getInt("gtrid_length");
    return "X'%s',X'%s',%d"
        .formatted(hex.substring(0, cut), hex.substring(cut), row.getLong("formatID"));
  }
}
