/** Writing a route's rows to the destination. */
@NullMarked
package dev.sievesync.job.relational.write;

import org.jspecify.annotations.NullMarked;
