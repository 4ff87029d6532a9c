package dev.sievesync.job.upgrade;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sievesync.job.testing.MySqlTestEngine;
import dev.sievesync.job.testing.Patience;
import dev.sievesync.job.testing.Scenario;
import dev.sievesync.job.testing.Side;
import java.io.IOException;
import java.util.List;
import java.util.Map;

/** A job with a table of each kind that has bookkeeping or a digest of its own. */
final class Shop {
  private static final String OBJECTS =
      """
      AllTable: true, TableIncludes: [
        {TableName: accounts, FilterCondition: "grp < 5", ColumnExcludes: [{ColumnName: card}]},
        {TableName: pay_a, NewTableName: payments}, {TableName: pay_b, NewTableName: payments}]\
      """;

  /** What the source is asked, by the destination's table. */
  private static final Map<String, String> QUERIES =
      Map.of(
          "accounts", "SELECT id, grp, n, note FROM accounts WHERE grp < 5",
          "cards", "SELECT * FROM cards",
          "events", "SELECT * FROM events",
          "payments", "SELECT * FROM pay_a UNION ALL SELECT * FROM pay_b",
          "visits", "SELECT * FROM visits");

  /** No change at the source touches row 20 of these, so only a copy writes it. */
  private static final List<String> PLANTED = List.of("accounts", "cards", "events", "payments");

  private static final String MYSQL_TYPES =
      """
      a bigint unsigned DEFAULT 18446744073709551615, b decimal(12, 3) DEFAULT 1.5,
      c double DEFAULT 0.1, d varchar(9) CHARACTER SET latin1 DEFAULT 'café',
      e enum('x', 'y') DEFAULT 'y', f set('x', 'y') DEFAULT 'x,y', g bit(3) DEFAULT b'101',
      h timestamp(3) NULL DEFAULT '2024-02-29 01:02:03.456', i datetime DEFAULT '2024-02-29',
      j time DEFAULT '01:02:03', k varbinary(4) DEFAULT x'00ff', l text, doc json\
      """;
  private static final String POSTGRES_TYPES =
      """
      a bigint DEFAULT 7, b numeric(12, 3) DEFAULT 1.5, c float8 DEFAULT 0.1,
      d varchar(9) DEFAULT 'café', e boolean DEFAULT true, f int[] DEFAULT '{1,2}',
      g uuid DEFAULT 'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11',
      h timestamptz DEFAULT '2024-02-29 01:02:03.456Z', i date DEFAULT '2024-02-29',
      j time DEFAULT '01:02:03', k bytea DEFAULT '\\x00ff', l text, doc jsonb\
      """;

  private final Scenario scenario;
  private final Side source;
  private final Side destination;
  private int round;

  /** The table {@code visits} is copied last, so its size decides how long a capped copy takes. */
  Shop(Scenario scenario, int visits) throws IOException {
    this.scenario = scenario;
    this.source = scenario.source;
    this.destination = scenario.destination;
    String twenty = source.engine.series(20);
    String keyed = "(id int PRIMARY KEY, n int, note varchar(20))";
    source.execute(
        "CREATE TABLE accounts (id int PRIMARY KEY, grp int, n int, note varchar(20), card text)",
        "INSERT INTO accounts SELECT n, n % 10, 0, 'true', 'secret' FROM " + twenty,
        "CREATE TABLE cards (id int PRIMARY KEY, account int, note varchar(20),"
            + " FOREIGN KEY (account) REFERENCES accounts (id) ON DELETE CASCADE)",
        "INSERT INTO cards SELECT n, n, 'true' FROM " + twenty,
        "CREATE TABLE events (id int, n int, note varchar(20))",
        "INSERT INTO events SELECT n, 0, 'true' FROM " + twenty,
        "CREATE TABLE kinds (id int PRIMARY KEY, %s)"
            .formatted(source.engine instanceof MySqlTestEngine ? MYSQL_TYPES : POSTGRES_TYPES),
        "CREATE TABLE pay_a " + keyed,
        "INSERT INTO pay_a SELECT n, 0, 'true' FROM " + twenty,
        "CREATE TABLE pay_b " + keyed,
        "INSERT INTO pay_b SELECT 100 + n, 0, 'true' FROM " + twenty,
        "CREATE TABLE visits (id int PRIMARY KEY)",
        "INSERT INTO visits SELECT n FROM " + source.engine.series(visits));
    source.execute(source.engine.logWholeRows("events"));
    change();
    writeJob();
  }

  void writeJob(String... settings) throws IOException {
    scenario.job(OBJECTS, settings);
  }

  /** One transaction that changes every table. A repeat of it would show in {@code events}. */
  void change() {
    round++;
    source.execute(
        "BEGIN",
        "UPDATE accounts SET n = n + 1 WHERE id < 20",
        "UPDATE accounts SET grp = 9 - grp WHERE id IN (12, 17)",
        "DELETE FROM accounts WHERE id = " + (1 + round),
        "INSERT INTO events VALUES (0, %1$d, 'twin'), (0, %1$d, 'twin')".formatted(round),
        "UPDATE events SET n = n + 1 WHERE id = 19",
        "DELETE FROM events WHERE id = " + round,
        "INSERT INTO kinds (id, doc) VALUES (%1$d, '{\"round\": %1$d}')".formatted(round),
        "UPDATE pay_b SET n = n + 1",
        "DELETE FROM pay_a WHERE id = " + round,
        "INSERT INTO pay_b VALUES (%d, 0, 'moved')".formatted(round),
        "DELETE FROM visits WHERE id = " + round,
        "COMMIT");
  }

  /** Whether the copy has brought every table but {@code visits}, and has begun on that. */
  boolean isCopyingVisits() {
    destination.enter();
    return destination.number("SELECT count(*) FROM visits") > 0
        && PLANTED.stream()
            .allMatch(table -> !destination.rows(plantedRow("SELECT 1 FROM " + table)).isEmpty());
  }

  /** Writes values at the destination that a new copy would overwrite. */
  void plant() {
    PLANTED.forEach(table -> setNote(table, "planted"));
  }

  /** Finds the planted values, and puts the source's back. */
  void assertNotCopiedAgain() {
    for (String table : PLANTED) {
      assertThat(destination.rows(plantedRow("SELECT note FROM " + table)))
          .as(table)
          .containsExactly("planted");
      setNote(table, "true");
    }
  }

  private void setNote(String table, String note) {
    destination.execute(plantedRow("UPDATE %s SET note = '%s'".formatted(table, note)));
  }

  private static String plantedRow(String statement) {
    return statement + " WHERE id = 20";
  }

  List<String> generation() {
    return destination.rows("SELECT incarnation, generation FROM " + scenario.ledger("flows"));
  }

  List<String> phase() {
    return destination.rows("SELECT phase FROM " + scenario.ledger("flows"));
  }

  void assertSame() {
    QUERIES.forEach((table, query) -> scenario.assertSame(query, "SELECT * FROM " + table));
    scenario.assertSame("SELECT id, b, d FROM kinds");
  }

  void awaitSame() {
    Patience.await().untilAsserted(this::assertSame);
  }
}
