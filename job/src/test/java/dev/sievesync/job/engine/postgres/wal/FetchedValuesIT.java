package dev.sievesync.job.engine.postgres.wal;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sievesync.job.config.JobFile;
import dev.sievesync.job.engine.source.LogEvent;
import dev.sievesync.job.engine.source.LogPosition;
import dev.sievesync.job.relational.plan.Flow;
import dev.sievesync.job.relational.survey.Planner;
import dev.sievesync.job.testing.AlsoOnNewest;
import dev.sievesync.job.testing.Patience;
import dev.sievesync.job.testing.PostgresTestEngine;
import dev.sievesync.job.testing.ServerVersion;
import dev.sievesync.job.testing.Stories;
import dev.sievesync.udf.filter.RowFilter;
import dev.sievesync.udf.objects.Route;
import dev.sievesync.udf.row.Row;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

/** A large value that an update leaves out is fetched later, when its row may be another. */
class FetchedValuesIT extends Stories {
  private static final List<String> TABLES = List.of("by_flag", "by_key", "by_body", "by_length");

  FetchedValuesIT() {
    super(new PostgresTestEngine(), new PostgresTestEngine());
  }

  /** What the filters let through of each change, before any later change can make up for it. */
  @Test
  @AlsoOnNewest
  void noValueOfAVersionThatFailsTheFilterIsPassedOn() throws Exception {
    for (String table : TABLES) {
      source.execute(
          "CREATE TABLE %s (id int PRIMARY KEY, n int, level int, body text, size int GENERATED ALWAYS AS (length(body)) STORED)"
              .formatted(table),
          "ALTER TABLE " + table + " ALTER body SET STORAGE EXTERNAL");
    }
    source.execute(
        "INSERT INTO by_flag SELECT n, 0, 1, repeat('open', 3000) FROM " + source.engine.series(3),
        "INSERT INTO by_key SELECT id, n, level, body FROM by_flag",
        "INSERT INTO by_body VALUES (1, 0, 1, repeat('secret', 3000))",
        "INSERT INTO by_length VALUES (1, 0, 1, repeat('secret', 3000))");
    scenario.job(
        """
        TableIncludes: [{TableName: by_flag, FilterCondition: "level > 0", ColumnExcludes: [{ColumnName: size}]},
          {TableName: by_key, FilterCondition: "level > 0"},
          {TableName: by_body, FilterCondition: "body like 'open%'"},
          {TableName: by_length, FilterCondition: "size < 15000"}]\
        """);
    scenario.sync();
    source.execute(
        "UPDATE by_flag SET n = id",
        "UPDATE by_flag SET n = 9, level = 0, body = repeat('secret', 3000) WHERE id = 1",
        "DELETE FROM by_flag WHERE id = 2",
        "INSERT INTO by_flag VALUES (2, 9, 0, repeat('secret', 3000))",
        "UPDATE by_flag SET n = 4, level = 2 WHERE id = 3");
    // The destination has no row under the new key, so the value is fetched at once.
    source.execute(
        "UPDATE by_key SET n = id, id = id + 10",
        "UPDATE by_key SET n = 9, level = 0, body = repeat('secret', 3000) WHERE id = 11",
        "DELETE FROM by_key WHERE id = 12",
        "INSERT INTO by_key VALUES (12, 9, 0, repeat('secret', 3000))",
        "UPDATE by_key SET level = 2, body = body || '' WHERE id = 13");
    for (String table : List.of("by_body", "by_length")) {
      source.execute(
          "UPDATE " + table + " SET n = 666",
          "UPDATE " + table + " SET n = 5, body = repeat('open', 3000)");
    }

    Flow flow = Planner.plan(JobFile.read(scenario.file)).flows().get(0);
    List<String> passed = new ArrayList<>();
    for (LogEvent.RowChange change : backlog((Slot) flow.log())) {
      Route route = flow.routes().get(change.table());
      Row row = change.after();
      try (RowFilter.Evaluator filter = route.filter().open(route.source().columns())) {
        if (row != null && filter.test(List.of(row))[0]) {
          String body = row.isUntouched(3) ? "untouched" : row.text(3).substring(0, 4);
          passed.add(route.source().name().name() + " " + row.text(1) + " " + body);
        }
      }
    }

    List<String> expected =
        new ArrayList<>(
            List.of(
                "by_flag 1 untouched",
                "by_flag 2 untouched",
                "by_flag 3 untouched",
                "by_flag 4 untouched",
                "by_key 3 open",
                "by_key 3 open",
                "by_body 5 open",
                "by_body 5 open",
                "by_length 5 open"));
    // From version 18 the log has the generated column, so the first update fails the filter
    // itself.
    if (!ServerVersion.POSTGRES_18_OR_LATER.isUnderTest()) {
      expected.add("by_length 5 open");
    }
    assertThat(passed).containsExactlyElementsOf(expected);
    scenario.sync();
    scenario.assertSame(
        "SELECT id, n, level, body FROM by_flag WHERE level > 0", "SELECT * FROM by_flag");
    scenario.assertSame("SELECT * FROM by_key WHERE level > 0", "SELECT * FROM by_key");
    scenario.assertSame("SELECT * FROM by_body");
    scenario.assertSame("SELECT * FROM by_length");
  }

  private List<LogEvent.RowChange> backlog(Slot slot) throws Exception {
    LogPosition end = slot.end();
    Patience.await()
        .until(
            () ->
                source
                    .rows(
                        "SELECT 1 FROM pg_replication_slots WHERE active AND slot_name = '"
                            + slot.name()
                            + "'")
                    .isEmpty());
    long confirmed =
        source.number(
            "SELECT confirmed_flush_lsn - '0/0' FROM pg_replication_slots WHERE slot_name = '%s'"
                .formatted(slot.name()));
    try (SlotReading reading =
        new SlotReading(slot, new LogPosition(end.server(), "", confirmed, end.context()))) {
      return reading.until(end).changes;
    }
  }
}
