package dev.sievesync.job.engine.mysql.filter;

import dev.sievesync.job.engine.jdbc.Sql;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.ZoneOffset;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.WeakHashMap;

/**
 * The settings of a session that bear on what a condition means.
 *
 * @param mode the flags of {@code sql_mode}
 * @param fixedOffset empty if the zone's offset may differ from one date to another
 */
record MySqlSession(
    Set<String> mode, Optional<ZoneOffset> fixedOffset, MySqlCollations collations) {
  /** The filters of all tables are compiled over one connection, which is asked only once. */
  private static final Map<Connection, MySqlSession> KNOWN =
      Collections.synchronizedMap(new WeakHashMap<>());

  /** Setting a session up loses the server's EMPTY_STRING_IS_NULL, so that is read globally. */
  private static final String SETTINGS =
      """
      SELECT CONCAT_WS(',', @@sql_mode,
          IF(@@GLOBAL.sql_mode LIKE '%EMPTY_STRING_IS_NULL%', 'EMPTY_STRING_IS_NULL', NULL)),
        IF(@@time_zone = 'SYSTEM', @@system_time_zone, @@time_zone)
      """;

  static MySqlSession of(Connection connection) throws SQLException {
    MySqlSession session = KNOWN.get(connection);
    if (session == null) {
      session =
          Sql.list(
                  connection,
                  SETTINGS,
                  row ->
                      new MySqlSession(
                          Set.copyOf(List.of(row.getString(1).split(",", -1))),
                          fixedOffset(row.getString(2)),
                          new MySqlCollations()))
              .get(0);
      KNOWN.put(connection, session);
    }
    return session;
  }

  private static Optional<ZoneOffset> fixedOffset(String zone) {
    if (zone.equals("UTC")) {
      return Optional.of(ZoneOffset.UTC);
    }
    return zone.matches("[-+]\\d\\d:\\d\\d") ? Optional.of(ZoneOffset.of(zone)) : Optional.empty();
  }
}
