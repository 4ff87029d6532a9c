package dev.sievesync.job.relational.write;

import dev.sievesync.udf.objects.Route;
import dev.sievesync.udf.problem.CannotContinueException;
import dev.sievesync.udf.row.Row;
import org.apache.commons.lang3.StringUtils;

/** The destination cannot hold a version of a row. */
final class RefusedRowException extends CannotContinueException {
  private static final long serialVersionUID = 1L;

  /** {@code alternative} is a remedy that leaves the source alone, as a sentence, or empty. */
  RefusedRowException(Route route, Row row, String cause, String alternative) {
    super(
        "%s. Mend or delete the row at the source and run again.%s"
            .formatted(
                problem(route, row, cause),
                alternative.isEmpty() ? "" : " Or " + StringUtils.uncapitalize(alternative) + "."));
  }

  static String problem(Route route, Row row, String cause) {
    return "%s: the destination cannot hold the row with %s: %s"
        .formatted(route.id(), route.describe(row), cause);
  }
}
