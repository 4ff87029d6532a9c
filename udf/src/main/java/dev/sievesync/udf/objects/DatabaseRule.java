package dev.sievesync.udf.objects;

import java.io.Serializable;
import java.util.List;

/**
 * One entry of the SynchronizationObjects array. An absent name is the empty string.
 *
 * @param where the entry's location in the job file, for messages
 * @param allTables whether tables are taken that {@code includes} does not list
 */
public record DatabaseRule(
    String where,
    String dbName,
    String newDbName,
    String schemaName,
    String newSchemaName,
    boolean allTables,
    List<TableRule> includes,
    List<String> excludes)
    implements Serializable {}
