/** Filter conditions, as PostgreSQL understands them. */
@NullMarked
package dev.sievesync.job.engine.postgres.filter;

import org.jspecify.annotations.NullMarked;
