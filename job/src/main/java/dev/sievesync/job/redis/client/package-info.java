/** Connections to Redis. */
@NullMarked
package dev.sievesync.job.redis.client;

import org.jspecify.annotations.NullMarked;
