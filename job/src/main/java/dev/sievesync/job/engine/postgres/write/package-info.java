/** PostgreSQL as a destination: types, DDL and writes. */
@NullMarked
package dev.sievesync.job.engine.postgres.write;

import org.jspecify.annotations.NullMarked;
