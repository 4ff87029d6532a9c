package dev.sievesync.udf.row;

import java.io.Serializable;

/** A column of a source or destination table. */
public record Column(String name, ColumnType type, boolean nullable) implements Serializable {}
