/** PostgreSQL as a source and as a destination. */
@NullMarked
package dev.sievesync.job.engine.postgres;

import org.jspecify.annotations.NullMarked;
