/** The Flink sink that writes to Redis exactly once. */
@NullMarked
package dev.sievesync.job.redis.sink;

import org.jspecify.annotations.NullMarked;
