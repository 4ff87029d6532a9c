/** Jobs from Redis to Redis: their checks, their plan and their Flink graph. */
@NullMarked
package dev.sievesync.job.redis;

import org.jspecify.annotations.NullMarked;
