/** The operator that copies ranges of rows, beside the log. */
@NullMarked
package dev.sievesync.job.relational.flink.copy;

import org.jspecify.annotations.NullMarked;
