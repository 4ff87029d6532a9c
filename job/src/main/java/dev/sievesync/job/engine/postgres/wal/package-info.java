/** Logical decoding: the slot, its publication and its stream. */
@NullMarked
package dev.sievesync.job.engine.postgres.wal;

import org.jspecify.annotations.NullMarked;
