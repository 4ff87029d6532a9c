package dev.sievesync.udf.objects;

import dev.sievesync.udf.row.TableName;

/** A source table that the rules take, and where it goes. */
public record Selection(TableName source, TableName target, TableSettings settings) {}
