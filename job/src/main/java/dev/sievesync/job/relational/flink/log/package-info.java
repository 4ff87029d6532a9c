/** The source operator, which follows the log. */
@NullMarked
package dev.sievesync.job.relational.flink.log;

import org.jspecify.annotations.NullMarked;
