package dev.sievesync.job.engine.sqlserver;

import com.microsoft.sqlserver.jdbc.SQLServerDriver;
import dev.sievesync.job.config.Endpoint;
import dev.sievesync.job.engine.jdbc.Database;
import dev.sievesync.job.engine.jdbc.Sql;
import dev.sievesync.udf.problem.BadInputException;
import java.sql.Connection;
import java.sql.DriverPropertyInfo;
import java.sql.SQLException;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;

/** What the job needs of a {@code jdbc:sqlserver:} URL, as the driver reads it. */
record SqlServerUrl(Endpoint endpoint, String database, Duration silenceLimit) {
  static SqlServerUrl of(Endpoint endpoint) {
    Map<String, String> given = new HashMap<>();
    try {
      for (DriverPropertyInfo option :
          new SQLServerDriver().getPropertyInfo(endpoint.resolvedUrl(), null)) {
        given.put(option.name, option.value);
      }
      String database = given.getOrDefault("databaseName", "");
      long millis = Long.parseLong(given.getOrDefault("socketTimeout", "0"));
      // The driver takes user:password@host for a host and a port, and would print them.
      if (database.isEmpty()
          || given.getOrDefault("serverName", "").contains("@")
          || !given.getOrDefault("portNumber", "").matches("\\d*")) {
        throw malformed(endpoint);
      }
      return new SqlServerUrl(
          endpoint,
          database,
          millis <= 0
              ? Database.DEFAULT_SILENCE_LIMIT
              : Duration.ofSeconds(Math.max(millis / 1_000, 1)));
    } catch (SQLException | NumberFormatException e) {
      throw malformed(endpoint);
    }
  }

  private static BadInputException malformed(Endpoint endpoint) {
    return new BadInputException(
        endpoint
            + ": the URL is malformed or names no database. Write"
            + " jdbc:sqlserver://HOST:PORT;databaseName=DATABASE, with the login under user and"
            + " password.");
  }

  /** These options win over the URL's. */
  Connection connect(String catalog, String... setUp) throws SQLException {
    Map<String, String> options = new HashMap<>();
    options.put("databaseName", catalog);
    options.put("socketTimeout", Long.toString(silenceLimit.toMillis()));
    // A session that the driver opened again by itself would lack the job's lock.
    options.put("connectRetryCount", "0");
    options.put("xopenStates", "false");
    options.put("sendStringParametersAsUnicode", "true");
    // A statement's count of rows is its own, and not that of a trigger.
    options.put("lastUpdateCount", "true");
    options.put("selectMethod", "direct");
    options.put("responseBuffering", "adaptive");
    options.put("useBulkCopyForBatchInsert", "false");
    if (!endpoint.user().isEmpty()) {
      options.put("user", endpoint.resolvedUser());
    }
    if (!endpoint.password().isEmpty()) {
      options.put("password", endpoint.resolvedPassword());
    }
    return Sql.connect(SQLServerDriver.class, endpoint.resolvedUrl(), options, setUp);
  }
}
