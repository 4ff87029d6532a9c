package dev.sievesync.job.engine.source;

import dev.sievesync.udf.row.TableName;
import java.io.Serializable;
import java.util.List;
import java.util.Map;

/**
 * How the tables differ from their plan, in ways that the log need not show.
 *
 * @param gaps those whose changes may be missing from the log, or have overwritten each other
 * @param altered those that have to be planned again, the former included
 * @param traces the {@link TableSchema#traces} of others, whose rows have only been moved
 * @param reindexed those that have other indexes now
 */
public record Drift(
    List<TableName> gaps,
    List<TableName> altered,
    Map<TableName, List<String>> traces,
    List<TableName> reindexed)
    implements Serializable {

  public static final Drift NONE = new Drift(List.of(), List.of(), Map.of(), List.of());
}
