package dev.sievesync.job.engine.destination;

import dev.sievesync.udf.row.Column;
import java.util.List;

/**
 * A destination column for a source column.
 *
 * @param prerequisites repeatable statements that make its type, in order
 * @param notes how it differs from the source's, where a user would not expect that
 */
public record ColumnChoice(Column column, List<String> prerequisites, List<String> notes) {}
