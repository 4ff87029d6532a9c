package dev.sievesync.udf.row;

import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/**
 * A part of a source table, whose rows can come and go with no change in the log.
 *
 * @param id what the server knows it by
 * @param version changes whenever that may have happened; empty where the log has the DDL
 * @param bounds they hold all its rows, and perhaps others; null if the job cannot tell
 */
public record Partition(String id, String version, @Nullable Bounds bounds)
    implements Serializable {
  public Partition within(@Nullable Bounds others) {
    return new Partition(id, version, others);
  }
}
