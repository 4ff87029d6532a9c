package dev.sievesync.job.engine.destination;

import dev.sievesync.job.engine.jdbc.Database;
import dev.sievesync.udf.row.TableName;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;

/**
 * The condition that another table has a row's key, or lacks it.
 *
 * @param key the list's columns for the key
 * @param values what the list's row must have besides, as SQL by column
 */
public record Listing(
    TableName list, List<String> key, Map<String, String> values, boolean wanted) {

  /** What pairs a row of the list, which the statement calls {@code alias}, with one of a table. */
  public String pairing(Database database, String alias, TableName table, List<String> tableKey) {
    StringJoiner all = new StringJoiner(" AND ");
    for (int i = 0; i < key.size(); i++) {
      all.add(
          "%s.%s = %s.%s"
              .formatted(
                  alias,
                  database.quote(key.get(i)),
                  database.qualify(table),
                  database.quote(tableKey.get(i))));
    }
    values.forEach(
        (column, value) -> all.add(alias + "." + database.quote(column) + " = " + value));
    return all.toString();
  }

  public String subquery(Database database, TableName table, List<String> tableKey) {
    return "%sEXISTS (SELECT 1 FROM %s listed WHERE %s)"
        .formatted(
            wanted ? "" : "NOT ",
            database.qualify(list),
            pairing(database, "listed", table, tableKey));
  }
}
