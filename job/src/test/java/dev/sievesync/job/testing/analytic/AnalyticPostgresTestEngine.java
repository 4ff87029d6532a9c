package dev.sievesync.job.testing.analytic;

import dev.sievesync.job.demo.ThrowawayServer;
import dev.sievesync.job.engine.jdbc.Sql;
import dev.sievesync.job.testing.Capability;
import dev.sievesync.job.testing.ExternalServer;
import dev.sievesync.job.testing.Gateway;
import dev.sievesync.job.testing.PostgresTestEngine;
import dev.sievesync.job.testing.Proxy;
import dev.sievesync.job.testing.Side;
import java.io.IOException;
import java.sql.Connection;
import java.util.EnumSet;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * AnalyticDB for PostgreSQL where the environment names an instance, and otherwise PostgreSQL in
 * its place.
 */
public final class AnalyticPostgresTestEngine extends PostgresTestEngine implements Tap.StandIn {
  public static final String VARIABLES = "ANALYTICDB_POSTGRESQL";

  private static final String TYPE =
      "(boolean|smallint|integer|bigint|real|double"
          + " precision|text|bytea|date|interval|uuid|jsonb|inet|(numeric|varchar|character"
          + " varying|bit|time|timestamp|timestamptz)(?)?( with(out)? time zone)?)(\\[])?";

  private static final Forms FORMS =
      new Forms(
          """
          (BEGIN|COMMIT|ROLLBACK|(ROLLBACK TO |RELEASE )?SAVEPOINT \\w+)?
          SET (application_name|jit|TimeZone|DateStyle|IntervalStyle|extra_float_digits|bytea_output|lc_monetary|standard_conforming_strings|row_security|array_nulls|xmloption|gin_fuzzy_search_limit|exit_on_error|default_transaction_isolation|(statement|lock|idle_in_transaction_session)_timeout|tcp_keepalives_\\w+) = \\S+
          SET SESSION CHARACTERISTICS AS TRANSACTION ISOLATION LEVEL READ COMMITTED
          # Queries of PostgreSQL 12's catalogs, and calls of its functions.
          \\(?(SELECT|WITH) (?!.*\\b(INSERT|UPDATE|DELETE|MERGE)\\b).*\\b(pg_\\w+|has_\\w+_privilege|current_(setting|database|user))\\b.*
          SELECT [\\w, *?]+( FROM T( WHERE [\\w =<>?(),]+| LIMIT \\?)?)?
          (CREATE SCHEMA IF NOT EXISTS|DROP SCHEMA) N
          CREATE TABLE IF NOT EXISTS T \\((N TYPE (NOT )?NULL, )+PRIMARY KEY C\\) DISTRIBUTED BY C
          COMMENT ON TABLE T IS \\?
          (DROP TABLE( IF EXISTS)?|TRUNCATE TABLE) T
          ALTER TABLE T (DROP COLUMN N|(DROP COLUMN N, )?ADD COLUMN N TYPE NULL|RENAME COLUMN N TO N)
          ALTER TABLE T ALTER N TYPE_WORD TYPE USING N::text::TYPE(, ALTER N DROP NOT NULL)?
          COPY T C FROM STDIN
          INSERT INTO T( C)? VALUES (?)( ON CONFLICT C DO (NOTHING|UPDATE SET N = EXCLUDED.N(, N = EXCLUDED.N)*))?
          # Only the bookkeeping, whose columns are not quoted, is updated, and never in its key.
          UPDATE T SET ((phase|stale|behind_since|rows_copied|truncated|details|generation|applied|ahead|report) = \\?,? )+WHERE [\\w =<>?()]+
          UPDATE T SET N = \\? WHERE N IS NULL
          SELECT [\\w, ()]+ FROM T WHERE [\\w =<?()]+ (GROUP|ORDER) BY [\\w, ]+( LIMIT \\?)?
          SELECT N(, N)* FROM T( WHERE N = \\?)? ORDER BY N DESC(, N DESC)* LIMIT \\?
          DELETE FROM T WHERE flow = \\? AND [\\w =<?()]+
          UPDATE T SET N = N WHERE T.N = \\? AND NOT EXISTS \\(SELECT \\? FROM T listed .*
          DELETE FROM T WHERE (KEYS|N IN (?)|\\w+ = \\?|(NOT )?EXISTS \\(SELECT \\? FROM T listed .*)
          """
              .replaceAll("\\bTYPE\\b", Matcher.quoteReplacement(TYPE))
              .replace("TYPE_WORD", "TYPE"));

  private static final Pattern DISTRIBUTION = Pattern.compile("\n\\) DISTRIBUTED BY (\\(.*\\))$");

  @Override
  public ThrowawayServer server(String role) throws Exception {
    Optional<ThrowawayServer> real = ExternalServer.fromEnvironment(VARIABLES);
    return real.isPresent() ? real.get() : super.server(role);
  }

  /** The stand-in gets the one catalog that PostgreSQL lacks. */
  @Override
  public String catalog(String role) throws Exception {
    if (ExternalServer.isGiven(VARIABLES)) {
      return "";
    }
    String catalog = super.catalog("analytic");
    try (Connection connection = server(role).connect(catalog)) {
      Sql.execute(
          connection,
          "CREATE OR REPLACE VIEW gp_distribution_policy AS SELECT conrelid AS localoid, conkey AS"
              + " distkey FROM pg_constraint WHERE conname = 'distribution'");
    }
    return catalog;
  }

  /** On the stand-in, stories may still use triggers to watch the job's writes, and see it wait. */
  @Override
  public Set<Capability> lacks() {
    Set<Capability> lacking =
        EnumSet.of(
            Capability.KEYLESS_TABLES,
            Capability.KEY_CHANGES,
            Capability.UNIQUE_INDEXES,
            Capability.FOREIGN_KEYS);
    if (ExternalServer.isGiven(VARIABLES)) {
      lacking.addAll(Set.of(Capability.TRIGGERS, Capability.ROW_LOCKS));
    }
    return lacking;
  }

  @Override
  public Gateway gateway(Side destination) throws IOException {
    Gateway named = new NamedGateway(destination.url(), "analyticdb-postgresql");
    return ExternalServer.isGiven(VARIABLES) ? named : new Tap(destination, named, this);
  }

  @Override
  public Proxy.Messages wire(UnaryOperator<String> editor) {
    return Wires.postgres(editor);
  }

  @Override
  public String urlOptions() {
    return "?sslmode=disable";
  }

  /** A check that always holds keeps the columns for the catalog. */
  @Override
  public String withoutDistribution(String statement) {
    return statement.startsWith("CREATE TABLE")
        ? DISTRIBUTION
            .matcher(statement)
            .replaceFirst(", CONSTRAINT distribution CHECK (num_nulls$1 >= 0))")
        : statement;
  }

  @Override
  public Forms forms() {
    return FORMS;
  }
}
