package dev.sievesync.job.relational.plan;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.sievesync.job.testing.Stories;
import dev.sievesync.job.testing.TestEngine;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Tables that would carry what the objects keep back of another. */
abstract class LookAlikeStories extends Stories {
  static final String RESTRICTED =
      "FilterCondition: \"region = 'eu'\", ColumnExcludes: [{ColumnName: card}]";
  static final String USERS = "(id int PRIMARY KEY, region varchar(9), card varchar(9))";

  LookAlikeStories(TestEngine from, TestEngine to) {
    super(from, to);
  }

  @BeforeEach
  void createTables() {
    source.execute(
        "CREATE TABLE users " + USERS,
        "INSERT INTO users VALUES (1, 'eu', '4111'), (2, 'us', '4222')",
        "CREATE TABLE vault (id int PRIMARY KEY, pin int, owner int)",
        "INSERT INTO vault VALUES (1, 1234, 1)",
        "CREATE TABLE orders (id int PRIMARY KEY, total int)",
        "INSERT INTO orders VALUES (1, 10)");
  }

  void job(String includes, String excludes) throws IOException {
    scenario.job(
        "AllTable: true, TableIncludes: [%s], TableExcludes: [{TableName: vault}, %s]"
            .formatted(includes, excludes));
  }

  @Test
  void renamedAndCopiedTablesAreHeldUntilTheFileNamesThem() throws Exception {
    source.execute("CREATE TABLE archive (id int PRIMARY KEY, note int, born int)");
    job("{TableName: users, %s}".formatted(RESTRICTED), "");
    scenario.sync();

    source.execute(
        "CREATE TABLE users_bak AS SELECT id, card FROM users",
        "CREATE TABLE second " + USERS,
        "INSERT INTO second SELECT * FROM users",
        "ALTER TABLE users RENAME TO users_old",
        "ALTER TABLE users_old ADD COLUMN a int, ADD COLUMN b int",
        "ALTER TABLE vault RENAME TO safe",
        "DROP TABLE archive",
        "ALTER TABLE second RENAME TO archive",
        "CREATE TABLE regions (id int PRIMARY KEY, name varchar(9), size int)",
        "INSERT INTO regions VALUES (1, 'eu', 27)",
        "INSERT INTO orders VALUES (2, 20)");
    // With the entry for users gone too, only the ledger knows what was kept back.
    job("", "");
    scenario
        .run()
        .failed("users_old is held", "users_bak is held", "safe is held", "TableExcludes");
    scenario.assertSame("SELECT * FROM orders");
    scenario.assertSame("SELECT * FROM regions");
    assertThat(held()).containsExactly("archive", "safe", "users_bak", "users_old");
    scenario.command("status").succeeded("held", "safe is held", "vault");
    scenario.command("verify").succeeded("users_old is held");

    source.execute(
        "ALTER TABLE users_old RENAME TO older", "ALTER TABLE safe RENAME COLUMN pin TO code");
    scenario.run().failed("older is held", "safe is held");
    assertThat(held()).containsExactly("archive", "older", "safe", "users_bak");
    assertThat(destinationTables()).containsExactly("archive", "orders", "regions", "users");
    assertThat(destination.rows("SELECT * FROM archive")).isEmpty();

    job(
        "{TableName: older, %s}, {TableName: safe}".formatted(RESTRICTED),
        "{TableName: users_bak}, {TableName: archive}");
    scenario.sync();
    assertThat(held()).isEmpty();
    scenario.assertSame(
        "SELECT id, region, a, b FROM older WHERE region = 'eu'", "SELECT * FROM older");
    scenario.assertSame("SELECT * FROM safe");
  }

  List<String> destinationTables() {
    return destination.rows(
        "SELECT table_name FROM information_schema.tables WHERE table_schema = '%s' ORDER BY 1"
            .formatted(destination.namespace));
  }

  List<String> held() throws IOException {
    List<String> names = new ArrayList<>();
    String json = scenario.command("status", "--json").succeeded().output();
    for (JsonNode table : new ObjectMapper().readTree(json).get("tables")) {
      if (table.get("phase").asText().equals("held")) {
        assertThat(table.get("reason").asText()).contains("looks like");
        assertThat(table.get("remedy").asText()).contains("TableIncludes");
        names.add(table.get("source").asText().replaceFirst(".*\\.", ""));
      }
    }
    return names.stream().sorted().toList();
  }
}
