/** The checks of a Redis job, and the plan that they yield. */
@NullMarked
package dev.sievesync.job.redis.plan;

import org.jspecify.annotations.NullMarked;
