package dev.sievesync.udf.row;

import java.io.Serializable;
import java.util.List;

/**
 * What a server's catalog tells of a column's past, where its log has no DDL.
 *
 * @param number stays for as long as the column exists, and is never given to another
 * @param version changes with any DDL on the column
 * @param defaultVersion changes when its default is set or the column retyped; empty with no
 *     default
 * @param labels what identifies each of its type's labels through a rename
 */
public record ColumnStamp(int number, String version, String defaultVersion, List<String> labels)
    implements Serializable {}
