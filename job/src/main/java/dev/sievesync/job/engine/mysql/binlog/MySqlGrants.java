package dev.sievesync.job.engine.mysql.binlog;

import dev.sievesync.job.engine.jdbc.Sql;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The session's privileges, as {@code SHOW GRANTS} lists them. */
record MySqlGrants(List<String> lines) {
  private static final Pattern GLOBAL = Pattern.compile("(?s)GRANT (.*?) ON \\*\\.\\* TO .*");

  static MySqlGrants of(Connection connection) throws SQLException {
    return new MySqlGrants(Sql.strings(connection, "SHOW GRANTS"));
  }

  /** Whether the privilege is granted {@code ON *.*}. */
  boolean haveGlobal(String privilege) {
    return lines.stream()
        .map(GLOBAL::matcher)
        .filter(Matcher::matches)
        .flatMap(grant -> Stream.of(grant.group(1).split(", ?")))
        .anyMatch(granted -> granted.equals(privilege) || granted.equals("ALL PRIVILEGES"));
  }

  /** Whether all are global, and no partial revoke takes a database out. */
  boolean haveEverywhere(String... privileges) {
    return Stream.of(privileges)
        .allMatch(
            privilege ->
                haveGlobal(privilege)
                    && lines.stream()
                        .noneMatch(line -> line.startsWith("REVOKE") && line.contains(privilege)));
  }
}
