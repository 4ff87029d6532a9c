package dev.sievesync.job.engine.postgres.wal;

import static java.util.stream.Collectors.joining;

import dev.sievesync.job.testing.PostgresTestEngine;
import dev.sievesync.job.testing.Stories;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** How much of the old row the WAL holds must not change which rows a filter lets through. */
class ReplicaIdentitiesIT extends Stories {
  private static final Map<String, String> IDENTITIES =
      Map.of("keyed", "DEFAULT", "whole", "FULL", "indexed", "USING INDEX indexed_id_level_key");
  private static final String FILTER = "level > 0 AND note LIKE 'in%'";

  /** Every set of these is one update, which is made to a row of every kind. */
  private static final List<String> ASSIGNMENTS =
      List.of(
          "id = -id",
          "level = CASE WHEN level > 0 THEN -1 ELSE 1 END",
          "note = CASE WHEN note LIKE 'in%' THEN NULL ELSE 'in' || coalesce(note, '') END",
          "unfiltered = unfiltered + 1");

  private static final int UPDATES = 1 << ASSIGNMENTS.size();

  ReplicaIdentitiesIT() {
    super(new PostgresTestEngine(), new PostgresTestEngine());
  }

  @Test
  void rowsEnterLeaveAndStayAlikeUnderEach() throws Exception {
    IDENTITIES.forEach(this::create);
    scenario.job(
        IDENTITIES.keySet().stream()
            .map(table -> "{TableName: %s, FilterCondition: \"%s\"}".formatted(table, FILTER))
            .collect(joining(", ", "TableIncludes: [", "]")));
    scenario.sync();

    // The second round meets the rows that the first has moved in or out.
    for (int round = 0; round < 2; round++) {
      IDENTITIES.keySet().forEach(this::update);
      scenario.sync();
      for (String table : IDENTITIES.keySet()) {
        String all = "SELECT id, level, md5(note), unfiltered FROM " + table;
        scenario.assertSame(all + " WHERE " + FILTER, all);
      }
    }
  }

  /** Rows pass or fail each half of the filter, with a note that is in line or TOASTed. */
  private void create(String table, String identity) {
    source.execute(
        """
        CREATE TABLE %s (id int PRIMARY KEY, level int NOT NULL, note text, unfiltered int,
          assignments int, UNIQUE (id, level))
        """
            .formatted(table),
        "ALTER TABLE %s ALTER note SET STORAGE EXTERNAL, REPLICA IDENTITY %s"
            .formatted(table, identity),
        """
        INSERT INTO %s SELECT row_number() OVER (), level, repeat(word, times), 0, assignments
        FROM unnest(ARRAY[1, -1]) level, unnest(ARRAY['in', 'out', NULL]) word,
          unnest(ARRAY[1, 3000]) times, generate_series(1, %d) assignments
        """
            .formatted(table, UPDATES - 1));
  }

  private void update(String table) {
    for (int bits = 1; bits < UPDATES; bits++) {
      int chosen = bits;
      String assignments =
          ASSIGNMENTS.stream()
              .filter(assignment -> (chosen & (1 << ASSIGNMENTS.indexOf(assignment))) != 0)
              .collect(joining(", "));
      source.execute("UPDATE %s SET %s WHERE assignments = %d".formatted(table, assignments, bits));
    }
  }
}
