/** The Flink source that reads Redis as a replica does. */
@NullMarked
package dev.sievesync.job.redis.source;

import org.jspecify.annotations.NullMarked;
