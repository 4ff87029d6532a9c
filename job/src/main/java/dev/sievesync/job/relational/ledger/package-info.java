/** The job's bookkeeping at the destination. */
@NullMarked
package dev.sievesync.job.relational.ledger;

import org.jspecify.annotations.NullMarked;
