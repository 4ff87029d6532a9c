package dev.sievesync.udf.row;

import java.io.Serializable;

/**
 * A part of a source table, whose rows can come and go with no change in the log.
 *
 * @param id what the server knows it by
 * @param version changes whenever that may have happened; empty where the log has the DDL
 */
public record Partition(String id, String version) implements Serializable {}
