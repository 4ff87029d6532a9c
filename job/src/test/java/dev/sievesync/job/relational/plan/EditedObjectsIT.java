package dev.sievesync.job.relational.plan;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sievesync.job.testing.MySqlTestEngine;
import dev.sievesync.job.testing.PostgresTestEngine;
import dev.sievesync.job.testing.Stories;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/**
 * Edits that could cost rows which are not the edited table's, and edits that are undone half-way.
 */
class EditedObjectsIT extends Stories {
  private static final String MERGED = "{TableName: %s, NewTableName: t}";

  EditedObjectsIT() {
    super(new MySqlTestEngine(), new PostgresTestEngine());
  }

  @BeforeEach
  void createTables() {
    source.execute(
        "CREATE TABLE a (id int PRIMARY KEY, name varchar(9) NOT NULL)",
        "CREATE TABLE b LIKE a",
        "INSERT INTO a VALUES (1, 'a')",
        "INSERT INTO b VALUES (2, 'b')");
  }

  @Test
  void aTableWithAnotherKeyMayNotTakeOverRowsThatTheJobDidNotWrite() throws Exception {
    destination.create();
    destination.execute(
        "CREATE TABLE t (id bigint PRIMARY KEY, name text UNIQUE)",
        "INSERT INTO t VALUES (9, 'mine')");
    scenario.job("TableIncludes: [" + MERGED.formatted("a") + "]", "existing: merge");
    scenario.sync();

    scenario.job(
        "TableIncludes: [{TableName: b, NewTableName: t, PrimaryKey: name}]", "existing: merge");

    scenario.run().refused("its key changes");
    assertThat(destination.rows("SELECT id FROM t ORDER BY id")).containsExactly("1", "9");
  }

  @Test
  void aShardThatLeftKeepsItsRowsOrTheEditIsRefused() throws Exception {
    scenario.job("TableIncludes: [" + MERGED.formatted("'[ab]'") + "]");
    scenario.sync();
    scenario.job("TableIncludes: [" + MERGED.formatted("a") + "]");
    scenario.run().succeeded("Its rows stay");

    scenario.job("TableIncludes: [{TableName: a, NewTableName: t, PrimaryKey: name}]");

    scenario.run().refused("the rows that it keeps of", ".b]");
    assertThat(destination.rows("SELECT id FROM t ORDER BY id")).containsExactly("1", "2");
  }

  @Test
  void aTableThatTakesAnothersPlaceIsSaidTo() throws Exception {
    scenario.job("TableIncludes: [" + MERGED.formatted("a") + "]");
    scenario.sync();

    scenario.job("TableIncludes: [" + MERGED.formatted("b") + "]");

    scenario.command("validate").succeeded("Its rows give way");
    scenario.sync();
    scenario.assertSame("SELECT * FROM b", "SELECT * FROM t");
  }

  @Test
  void anEditThatFailedHalfWayCanBeUndone() throws Exception {
    String objects =
        "TableIncludes: [{TableName: '[ab]', NewTableName: t, PrimaryKey: '%s', ColumnIncludes:"
            + " [{ColumnName: id}, {ColumnName: name, NewColumnName: %s}]}, {TableName: z%s}]";
    source.execute("CREATE TABLE z LIKE a");
    scenario.job(objects.formatted("id", "name", ""));
    scenario.sync();
    destination.execute("CREATE VIEW obstacle AS SELECT name FROM z");
    scenario.job(objects.formatted("id,name", "title", ", ColumnExcludes: [{ColumnName: name}]"));
    scenario.run().failed("cannot be made ready");
    assertThat(destination.rows("SELECT title FROM t")).hasSize(2);

    scenario.job(objects.formatted("id", "name", ""));
    source.execute("INSERT INTO a VALUES (3, 'c')", "DELETE FROM b");
    scenario.sync();

    scenario.assertSame("SELECT * FROM a", "SELECT * FROM t");
  }
}
