package dev.sievesync.job.relational.ledger;

import dev.sievesync.udf.row.TableName;
import java.util.List;

/**
 * What the job keeps back of a source table, and what that table looks like. It is stored as JSON
 * under these names.
 *
 * @param objectId the server's own name for the table, which a rename keeps; empty if it has none
 * @param columns all of the table's, in lower case
 * @param leftOut those of them that are not written
 * @param excluded whether the whole table is kept back
 * @param gone whether the source no longer had the table when this was recorded
 */
public record Restriction(
    TableName table,
    String objectId,
    List<String> columns,
    List<String> leftOut,
    String filter,
    boolean excluded,
    boolean gone) {

  public boolean keepsAnythingBack() {
    return excluded || !filter.isEmpty() || !leftOut.isEmpty();
  }

  public Restriction asGone() {
    return new Restriction(table, objectId, columns, leftOut, filter, excluded, true);
  }
}
