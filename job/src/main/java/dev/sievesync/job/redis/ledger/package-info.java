/** What a Redis job keeps at its destination. */
@NullMarked
package dev.sievesync.job.redis.ledger;

import org.jspecify.annotations.NullMarked;
