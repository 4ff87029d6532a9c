package dev.sievesync.udf.objects;

/** The levels by which an engine names a table. */
public enum Hierarchy {
  /** One connection sees every database, and a database holds tables. */
  DATABASE_TABLE,
  /** A connection is tied to a database, which holds schemas, which hold tables. */
  DATABASE_SCHEMA_TABLE
}
