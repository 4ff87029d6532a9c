/** The job's bookkeeping at the destination, which changes in the same transactions as the rows. */
@NullMarked
package dev.sievesync.job.ledger;

import org.jspecify.annotations.NullMarked;
