package dev.sievesync.job.engine;

import dev.sievesync.udf.problem.CannotContinueException;
import dev.sievesync.udf.row.TableSchema;
import java.io.Serializable;
import java.util.Set;

/**
 * A table whose changes are read.
 *
 * @param needed the columns to decode; the others arrive as NULL
 * @param identifying the columns whose old values every update and delete must bring
 */
public record LoggedTable(TableSchema schema, Set<String> needed, Set<String> identifying)
    implements Serializable {

  /** Why the job stops rather than write rows of a table that is no longer the one it planned. */
  public CannotContinueException changed(String what) {
    return new CannotContinueException(
        "%s: %s, which this release cannot follow. Nothing after that was written. Run `sievesync drop`, then run the job with `existing: replace`."
            .formatted(schema.name(), what));
  }
}
